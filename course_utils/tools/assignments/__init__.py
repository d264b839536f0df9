"""Give each student their own questions, and grade the notebooks that come back.

`assigning`: `sheets` and `roster` read the class list, `enrollment` adds it to the `store`, and
`handout` writes each notebook.

`grading`: `submission_intake` adds the `submission_files`, by their `submitters`, to each student's
`submission_history`. `submission_selection` picks the one that counts, with `scoring`.
`grade_table` applies the teacher's points, and `upload` reconciles the grades with the platform's
`gradebook`. `grading_messages`, `pages` and `packaging` write the rest.

Only `platforms` knows Moodle, Canvas and Blackboard, and only `migration` converts format 2.
"""
