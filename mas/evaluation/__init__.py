"""How strong a player of a state game is: games between frozen policies, a challenger, and the best reply."""
