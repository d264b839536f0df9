"""The scenarios of the cases: their texts, column names and features. Any can have any flaw."""

from typing import NamedTuple


class Feature(NamedTuple):
    """A numeric column with a log-normal distribution."""

    name: str
    description: str
    median: float
    log_std: float  # the standard deviation of the logarithm
    decimals: int
    direction: int  # 1 if a high value raises the risk, -1 if it lowers it


class Scenario(NamedTuple):
    title: str
    introduction: str
    unit: str  # the entity that a row describes, such as "patient"
    occasion: str  # when the prediction is made, such as "discharge"
    outcome_column: str
    outcome_description: str
    base_features: tuple[Feature, Feature, Feature]  # never flawed; the first is constant per unit
    count_feature: Feature  # leaks the outcome if the case has the flaw "future"
    drift_feature: Feature  # predicts only until `drift_event` if the case has the flaw "drift"
    drift_event: str
    segment_column: str
    segments: tuple[str, str, str]
    category_column: str  # a high-cardinality column, which also has a target encoding
    category_description: str
    panel_prefix: str  # the panel is a set of columns selected from thousands of candidates
    panel_description: str

    @property
    def features(self) -> list[Feature]:
        return [*self.base_features, self.count_feature, self.drift_feature]

    @property
    def id_column(self) -> str:
        return f"{self.unit}_id"

    @property
    def rate_column(self) -> str:
        """The name of the target encoding of `category_column`."""
        return f"{self.category_column}_rate"


SCENARIOS = (
    Scenario(
        title="Who will stop coming to the gym?",
        introduction=(
            "A chain of gyms reviews its members' training plans. Its trainers have time to phone "
            "only some members, and want to start with those most likely to stop coming."
        ),
        unit="member",
        occasion="review",
        outcome_column="lapsed",
        outcome_description="the member then stayed away for a month",
        base_features=(
            Feature("age_at_joining", "Age on joining, in years", 34, 0.2, 0, -1),
            Feature("monthly_fee", "Monthly fee with extras, in euros", 42, 0.25, 2, 1),
            Feature("stay_minutes", "Length of a usual visit, in minutes", 62, 0.25, 0, -1),
        ),
        count_feature=Feature("desk_messages", "Messages to the service desk", 4, 0.55, 0, 1),
        drift_feature=Feature("app_minutes", "Minutes a week in the gym's app", 25, 0.5, 0, -1),
        drift_event="the chain launched a new version of its app",
        segment_column="contract",
        segments=("basic", "plus", "flex"),
        category_column="postcode",
        category_description="The member's postcode",
        panel_prefix="habit",
        panel_description="training habits worked out from the machines' logs",
    ),
    Scenario(
        title="Who will be back in hospital?",
        introduction=(
            "A group of hospitals sends nurses to visit patients at home after a discharge. There "
            "are too few nurses, so they should go first to those most likely to come back."
        ),
        unit="patient",
        occasion="discharge",
        outcome_column="readmitted",
        outcome_description="the patient was back in hospital within 30 days",
        base_features=(
            Feature("age_at_diagnosis", "Age at the first diagnosis, in years", 58, 0.13, 0, 1),
            Feature("creatinine", "Creatinine at the discharge, in µmol/L", 88, 0.28, 0, 1),
            Feature("walk_metres", "Metres walked in a test on the ward", 290, 0.25, 0, -1),
        ),
        count_feature=Feature("blood_tests", "Blood tests ordered", 7, 0.5, 0, 1),
        drift_feature=Feature("hours_on_ward", "Length of the stay, in hours", 96, 0.45, 0, 1),
        drift_event="the hospitals brought in new rules on when a patient may go home",
        segment_column="ward",
        segments=("heart", "lung", "general"),
        category_column="doctor",
        category_description="The patient's family doctor",
        panel_prefix="protein",
        panel_description="protein levels in a blood sample taken on arrival",
    ),
    Scenario(
        title="Which pump will fail?",
        introduction=(
            "A water company inspects its pumps. It can overhaul only some of them, and wants a "
            "list that starts with those most likely to break down."
        ),
        unit="pump",
        occasion="inspection",
        outcome_column="failed",
        outcome_description="the pump broke down within 60 days",
        base_features=(
            Feature("rated_kw", "Rated power, in kilowatts", 30, 0.45, 0, 1),
            Feature("bearing_temp", "Bearing temperature at the inspection, in °C", 58, 0.13, 1, 1),
            Feature("oil_mm", "Oil level at the inspection, in millimetres", 40, 0.2, 0, -1),
        ),
        count_feature=Feature("alarms", "Alarms sent to the control room", 5, 0.55, 0, 1),
        drift_feature=Feature("starts_per_day", "Starts a day in the week before", 14, 0.4, 1, 1),
        drift_event="the company fitted new motor controllers",
        segment_column="duty",
        segments=("drinking", "sewage", "storm"),
        category_column="batch",
        category_description="The factory batch of the pump",
        panel_prefix="band",
        panel_description="frequency bands of a sound recording made at the inspection",
    ),
    Scenario(
        title="Which loan will be repaid late?",
        introduction=(
            "A lender makes short loans to small firms. Its credit officers can study only some "
            "applications closely, and want to see the riskiest first."
        ),
        unit="firm",
        occasion="application",
        outcome_column="late",
        outcome_description="a payment on the loan came more than 30 days late",
        base_features=(
            Feature("starting_capital", "Capital at founding, in €1,000", 40, 0.6, 0, -1),
            Feature("amount", "Amount asked for, in €1,000", 18, 0.5, 1, 1),
            Feature("cash_days", "Days of costs that the firm's cash would cover", 35, 0.5, 0, -1),
        ),
        count_feature=Feature("letters", "Letters that the lender sent to the firm", 5, 0.5, 0, 1),
        drift_feature=Feature("energy_share", "Energy as a percentage of costs", 8, 0.45, 1, 1),
        drift_event="the government changed its support for firms' energy bills",
        segment_column="trade",
        segments=("retail", "building", "catering"),
        category_column="broker",
        category_description="The broker who brought the firm",
        panel_prefix="ratio",
        panel_description="ratios worked out from the bank statements sent with the application",
    ),
    Scenario(
        title="Who will drop the course?",
        introduction=(
            "An online college holds a check-in two weeks into each course. Its tutors can coach "
            "only some students, and want to reach those most likely to give up."
        ),
        unit="student",
        occasion="check-in",
        outcome_column="dropped_out",
        outcome_description="the student did not finish the course",
        base_features=(
            Feature("entry_test", "Points in the college's entry test", 120, 0.15, 0, -1),
            Feature("job_hours", "Hours of paid work a week, as told at sign-up", 22, 0.3, 0, 1),
            Feature("quiz_points", "Points in the first week's quiz", 45, 0.22, 0, -1),
        ),
        count_feature=Feature("reminders", "Automatic reminders sent", 5, 0.5, 0, 1),
        drift_feature=Feature(
            "video_minutes", "Minutes of video played in week one", 85, 0.5, 0, -1
        ),
        drift_event="the college moved to a new video player",
        segment_column="subject",
        segments=("business", "computing", "languages"),
        category_column="school",
        category_description="The student's last school",
        panel_prefix="clicks",
        panel_description="patterns of clicks in the first week",
    ),
    Scenario(
        title="Which field will get blight?",
        introduction=(
            "A co-operative of potato growers surveys its fields. It wants to spray less, and to "
            "send its advisers first to the fields most likely to get blight."
        ),
        unit="field",
        occasion="survey",
        outcome_column="blight",
        outcome_description="blight was found within six weeks",
        base_features=(
            Feature("altitude", "Height above the sea, in metres", 140, 0.5, 0, -1),
            Feature("rain_mm", "Rain in the month before, in millimetres", 60, 0.35, 0, 1),
            Feature("wind_kmh", "Mean wind in the week before, in km/h", 13, 0.3, 1, -1),
        ),
        count_feature=Feature("grower_photos", "Photos that the grower sent in", 5, 0.55, 0, 1),
        drift_feature=Feature(
            "wet_hours", "Hours of wet leaves in the week before", 30, 0.35, 0, 1
        ),
        drift_event="the co-operative changed the supplier of its leaf sensors",
        segment_column="soil",
        segments=("clay", "loam", "sand"),
        category_column="seed_lot",
        category_description="The lot that the seed potatoes came from",
        panel_prefix="image",
        panel_description="measures of colour and texture in a drone picture from the survey",
    ),
)
