"""How a tool form's submit handlers answer the agent."""
