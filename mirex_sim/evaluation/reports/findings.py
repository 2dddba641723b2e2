"""The sentences with which a report opens."""

from collections.abc import Mapping, Sequence

from mirex_sim.evaluation.figures import Evaluation, Headline
from mirex_sim.evaluation.reports.table import Number, number, ratio, share
from mirex_sim.evaluation.significance import Significance, places


def lead_sentence(measure: str, figures: Mapping[str, Number], test: Significance | None) -> str:
    """Who leads on `measure`, by how much, and whether that is significant; "" without figures.

    >>> lead_sentence("precision", {"ours": share(0.75), "theirs": share(0.5)}, None)
    'ours leads on precision with 75.0%, 25.0 points ahead of theirs; that could not be tested.'
    """
    placed = places({name: figure.value for name, figure in figures.items()})
    leaders = [name for name, place in placed.items() if place == 1]
    others = [name for name, place in placed.items() if place not in (1, None)]
    if not leaders:
        return ""
    best = figures[leaders[0]]
    if not others and len(leaders) == 1:
        return f"{leaders[0]} is the only system that is ranked on {measure}, with {best.text}."
    if not others:
        return f"{_listed(leaders)} are equal on {measure}, with {best.text}."
    leads = "leads" if len(leaders) == 1 else "share the lead"
    return (
        f"{_listed(leaders)} {leads} on {measure} with {best.text}, "
        f"{_gap(best, figures[others[0]])} ahead of {others[0]}; "
        f"{_verdict(test, leaders[0], others[0])}."
    )


def system_sentence(system: Evaluation) -> str:
    """What one system scores on each kind of ground truth, or its hubness if there is none."""
    if system.headlines:
        return " ".join(_score(system.name, headline) for headline in system.headlines.values())
    k = system.headline_k
    if system.hubness[k] is None:
        return f"{system.name} has no ground truth to be scored by, and too few results for hubs."
    return (
        f"{system.name} has a hubness of {number(system.hubness[k]).text} at {k}, and "
        f"{share(system.never_similar[k]).text} of its tracks are in no top {k}; without ground "
        "truth, nothing says how good its results are."
    )


def hubness_sentence(systems: Sequence[Evaluation]) -> str:
    """For systems that no ground truth ranks."""
    k = systems[0].headline_k
    known = {s.name: value for s in systems if (value := s.hubness[k]) is not None}
    if not known:
        return "No ground truth was given, so the systems are not ranked."
    low, high = min(known, key=known.__getitem__), max(known, key=known.__getitem__)
    against = f", against {known[high]:.2f} for {high}" * (low != high)
    return (
        f"{low} has the lowest hubness at {k}, {known[low]:.2f}{against}; that is not tested, and "
        "says nothing of how good the results are."
    )


def headline_figure(headline: Headline, value: float | None) -> Number:
    """A value of this headline's measure, as it reads."""
    return share(value) if headline.is_share else ratio(value)


def in_sentence(title: str) -> str:
    """A title as it stands inside a sentence."""
    return title[0].lower() + title[1:]


def _score(name: str, headline: Headline) -> str:
    measure = in_sentence(headline.title)
    if headline.value is None:
        return f"{name} has no figure for {measure}; the notes say why."
    value = headline_figure(headline, headline.value)
    text = f"{name} scores {value.text} on {measure}"
    if headline.interval:
        low, high = (headline_figure(headline, end).text for end in headline.interval)
        text += f" (95% interval {low} to {high})"
    if headline.chance is not None:
        chance = headline_figure(headline, headline.chance)
        if chance.text == value.text:
            return f"{text}, the same as chance."
        side = "above" if headline.value > headline.chance else "below"
        text += f", {_gap(value, chance)} {side} chance"
        if headline.interval:
            is_inside = headline.interval[0] <= headline.chance <= headline.interval[1]
            text += f"; that is {'not ' * is_inside}significant"
    return text + "."


def _gap(first: Number, second: Number) -> str:
    """The difference, to as many digits as the figures have."""
    is_share = first.text.endswith("%")
    digits = len(first.text.rstrip("%").partition(".")[2])
    gap = abs((first.value or 0) - (second.value or 0)) * (100 if is_share else 1)
    amount = f"{gap:.{digits}f}" if round(gap, digits) else f"under {10**-digits:.{digits}f}"
    return amount + " points" * is_share


def _verdict(test: Significance | None, leader: str, second: str) -> str:
    pairs = (p for p in test.pairs if {p.better, p.worse} == {leader, second}) if test else iter(())
    if not test or not (pair := next(pairs, None)):
        return "that could not be tested"
    if pair.significant and pair.better == second:
        return f"but {second} wins more often, and significantly so (p = {pair.p_value:.2g})"
    # No pair differs unless the test of all the systems finds that some do.
    p_value = pair.p_value if pair.significant else max(pair.p_value, test.p_value)
    return f"the lead is {'' if pair.significant else 'not '}significant (p = {p_value:.2g})"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
