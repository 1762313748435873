"""The rules that `degree.check` applies to an instance's records, geometry and pixels."""
