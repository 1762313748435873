"""Plans that leave no component mixed. Start from `planner.plan_repair`."""
