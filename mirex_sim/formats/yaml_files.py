"""YAML as people write it, with errors that name the line."""

from typing import Any, ClassVar

import yaml

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, read_lines

MAX_CHARACTERS = 65_536


class _Loader(yaml.SafeLoader):
    """Keys are text, and none comes twice: PyYAML would let the last win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key_node, _ in node.value:
            if (key := self.construct_scalar(key_node)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{key}` is repeated", key_node.start_mark)
            seen.add(key)
        self.flatten_mapping(node)  # `<<: *anchor`
        return {self.construct_scalar(k): self.construct_object(v, deep) for k, v in node.value}


class _TextLoader(_Loader):
    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in _Loader.yaml_implicit_resolvers.items()
    }


def read_yaml(path: StrPath, *, as_text: bool = False, max_characters: int = MAX_CHARACTERS) -> Any:
    """A file's one document, as plain dictionaries, lists and values. It never runs code.

    With `as_text`, values such as `no`, `010` and `1.10` stay as they were typed.
    """
    text = ""
    for _, line in read_lines(path):
        text += line + "\n"
        if len(text) > max_characters:
            raise FormatError(path, f"such a file may have {max_characters:,} characters at most")
    try:
        return yaml.load(text, _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else None
        raise FormatError(path, f"not valid YAML: {error.problem}", line_number) from error
    # PyYAML lets through whatever a tag's constructor raises, and recurses on nesting.
    except Exception as error:
        raise FormatError(path, f"not valid YAML: {error}") from error
