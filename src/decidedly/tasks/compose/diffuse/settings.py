"""The settings of `diffuse`."""

from pydantic import Field

from decidedly.tasks.compose.scouting import ScoutingSettings


class DiffuseSettings(ScoutingSettings, frozen=True):
    """The sizes and thresholds of `diffuse`. The defaults follow the published recipe."""

    scouted: int = Field(100, ge=1, le=1000, description="scouted words in the pool")
    frequent: int = Field(60, ge=0, le=1000, description="most frequent words in the pool")
    asked: int = Field(90, ge=0, le=1000, description="at most this many of the question's words")
    blanks: int = Field(10, ge=1, le=30, description="blanks at the start")
    max_places: int = Field(12, ge=1, le=40, description="places that a full canvas may grow to")
    verify: bool = Field(True, description="check proposals with Nouls; if off, shares stand in")
    verified: int = Field(3, ge=1, le=10, description="options of each blank that are checked")
    look_ahead: bool = Field(True, description="ask for the next proposals while verifying")
    complete_at: float = Field(0.5, ge=0, le=1, description="from here a canvas counts as complete")
    place_at: float = Field(0.3, ge=0, le=1, description="the least fit for any placement")
    join_at: float = Field(
        0.75, ge=0, le=1, description="the least fit to be placed beside the best"
    )
    doubt_at: float = Field(0.5, ge=0, le=1, description="the least doubt to re-blank a word")
    max_reblanks: int = Field(6, ge=0, description="how often words may be re-blanked")
    max_steps: int = Field(16, ge=1, le=200, description="the hard stop")
