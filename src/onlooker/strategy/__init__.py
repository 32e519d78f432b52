"""Learning the searcher: rules, durations, fitting, the controller and scores."""
