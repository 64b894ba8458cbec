"""Playing five in a row, and any other game that a network plays. Nothing here imports torch.

`five` is `line_net` searched by `tree`. `five-patterns` is `patterns`, searched by `puct`.
"""
