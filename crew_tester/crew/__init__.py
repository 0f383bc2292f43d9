"""The crewAI crew: its agents, their tool and knowledge, and the batch. Only this package imports crewai."""
