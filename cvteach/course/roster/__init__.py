"""The class list: who is in the course, whose each submission is, and who shares its mark."""

from cvteach.course.export.match import Sender
from cvteach.course.roster.attendance import Attendance, attendance_for, keep_team_worksheet
from cvteach.course.roster.people import Person, Roster, load_roster, take_roster
from cvteach.course.roster.task_ids import id_flags

__all__ = [
    "Attendance",
    "Person",
    "Roster",
    "Sender",
    "attendance_for",
    "id_flags",
    "keep_team_worksheet",
    "load_roster",
    "take_roster",
]
