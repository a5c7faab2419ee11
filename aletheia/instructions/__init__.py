"""What a team has written for its agents: CLAUDE.md, rules and memory banks."""
