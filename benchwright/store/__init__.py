"""What a workspace keeps: benchmark versions, runs, approvals and cached replies."""
