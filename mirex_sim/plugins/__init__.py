"""What features, distances and rescalers share, whether they are ours or a plug-in's.

`method` has their base class, `registry` finds one by name, `modules` loads a user's file,
`packages` follows its imports, `digests` tells one version of a user's code from another, and
`shipping` takes it to the workers.
"""
