"""Why a component is mixed: paths, weak points, and what a threshold on the scores would change."""
