"""Running a lesson: its legs, its scripted events and its labelling protocols."""
