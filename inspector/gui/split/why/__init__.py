"""Why a component is mixed: paths, weak points, and the threshold on scores."""
