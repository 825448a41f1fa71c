format: 1
current: mdp
