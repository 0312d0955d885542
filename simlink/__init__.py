"""Everything live: simulators, the lesson runner, the recorder and the virtual pilot."""
