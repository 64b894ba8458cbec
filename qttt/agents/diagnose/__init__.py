"""From an agent's values to the likely bug in the code that learned them.

rewards         estimates what the agent takes a win, a draw and a loss to be worth
symptoms        tests those values for the symptoms of common bugs
illegal_moves   tests for learned values where no move can be made
findings        runs the tests, and orders what they find from the likeliest
"""
