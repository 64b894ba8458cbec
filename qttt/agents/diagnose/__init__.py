"""From an agent's values to the laws of sound learning that they break, and the usual causes.

findings        runs the tests, and orders what they find from the likeliest bug
symptoms        what every test is given, and what it gives back
rewards         estimates what the agent takes a win, a draw and a loss to be worth
forks           finds its forks, and whether their wins are learned

illegal_moves   the law that values sit on legal moves of unfinished games
bounds          the laws that something is learned, and that values stay within the rewards
ranking         the law that a win is worth more than a draw, and a draw no less than a loss
propagation     the law that what is learned late reaches what is played early

play            tests of how it plays, which need no values
advice          what to say when no law is broken
"""
