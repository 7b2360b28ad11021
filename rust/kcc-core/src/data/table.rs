//! The one declaration of every field of the state.

/// Hands the table of state to the macro `$callback`.
///
/// A row is `name: Type = default` under its documentation, and then these columns:
///
/// | Column | Meaning |
/// |---|---|
/// | `to` | The [`Audience`](crate::data::Audience) that the server sends it to. |
/// | `blend` | How it is shown between two states, from `data/blend.rs`. |
/// | `rank` | Where two states differ in several rows, the lowest rank is named. Causes come before effects. |
/// | `compare` | When a rider's prediction of it is close enough, from `data/compare.rs`. |
/// | `wire` | Its encoding, from kcc-net's `wire/layout.rs`: `busy` or `quiet` with (place in the packet, steps to a unit when rounded, code, name in errors), or `LIST`. |
///
/// Programs build [`State`](crate::State) whole and recordings store it, so the `fields` section is closed: its
/// rows keep their names and their order. New state is a row in `added`.
///
/// The row `wall_normal` there makes `State::wall_normal` and `State::set_wall_normal`. The value is kept in the state's variables
/// under a reserved key while it differs from its default. It is sent exactly, so it has no `wire` column.
#[doc(hidden)]
#[macro_export]
macro_rules! with_state {
    ($callback:ident $(, $($test_rows:tt)*)?) => {
        $callback! {
            fields {
                /// The lowest point of the capsule, in world space.
                position: Vec3 = Vec3::ZERO,
                    to: AllProxies, blend: Linear, rank: 90, compare: Within(POSITION_TOLERANCE),
                    wire: busy(6, 1024.0, Uneven([5, 3]), "position").as_position();
                /// Where the character looks, within [`Self::up_frame`].
                look: Look = Look::new(0.0, 0.0),
                    to: AllProxies, blend: ShortestTurn, rank: 40, compare: Within(ANGLE_TOLERANCE),
                    wire: busy(1, 1024.0, Even(6), "rotation");
                /// The last input's [`aim`](super::Input::aim).
                aim: Look = Look::new(0.0, 0.0),
                    to: Owner, blend: Later, rank: 30, compare: Exact,
                    wire: quiet(1, 4096.0, Even(8), "rotation");
                /// Turns +Y to the up direction. It follows each change of up by the shortest arc, so that a
                /// walk round a planet never twists the character.
                up_frame: Quat = Quat::IDENTITY,
                    to: AllProxies, blend: Spherical, rank: 50, compare: Exact,
                    wire: quiet(5, 16384.0, Uneven([3, 8]), "rotation");
                /// The direction walked in the last tick, of length one at most.
                input_direction: Vec3 = Vec3::ZERO,
                    to: FullProxies, blend: Earlier, rank: 60, compare: Exact,
                    wire: busy(2, 256.0, Uneven([0, 8]), "input direction");
                /// The velocity that comes from walking.
                kinematic_velocity: Vec3 = Vec3::ZERO,
                    to: FullProxies, blend: Linear, rank: 70, compare: Within(VELOCITY_TOLERANCE),
                    wire: busy(4, 32.0, Uneven([0, 6]), "kinematic velocity");
                /// The velocity that comes from gravity, jumps and pushes.
                dynamic_velocity: Vec3 = Vec3::ZERO,
                    to: FullProxies, blend: Linear, rank: 80, compare: Within(VELOCITY_TOLERANCE),
                    wire: busy(5, 32.0, Uneven([0, 6]), "dynamic velocity");
                /// What the character stands on.
                ground: Option<Ground> = None,
                    to: FullProxies, blend: Earlier, rank: 100, compare: Within(ANGLE_TOLERANCE),
                    wire: busy(3, 64.0, Uneven([0, 4]), "ground");
                /// Seconds for which the jump button still works in the air.
                coyote_left: f32 = 0.0,
                    to: FullProxies, blend: Later, rank: 110, compare: Exact,
                    wire: quiet(4, 256.0, Uneven([0, 4]), "jump timer");
                /// Seconds for which a press of the jump button still waits for a landing.
                jump_buffer_left: f32 = 0.0,
                    to: FullProxies, blend: Later, rank: 120, compare: Exact,
                    wire: quiet(4, 256.0, Uneven([0, 4]), "jump timer");
                /// The movement base, if it has a name: what the character stands on, has jumped from, climbs or
                /// sits in.
                anchor: Option<Anchor> = None,
                    to: AllProxies, blend: OnSameBase, rank: 130, compare: SameBase,
                    wire: quiet(2, 1024.0, Uneven([3, 8]), "position").as_position();
                /// Scripts' networked properties, in ascending order of their keys. The state and the settings
                /// that have accessors rather than fields are kept here too, under reserved keys.
                variables: Shared<(Key, Value)> = Shared::default(),
                    to: FullProxies, blend: ByKey, rank: 10, compare: ScriptVariables,
                    wire: LIST;
                /// Collisions, modifiers and ignored colliders, in ascending order of kind and target.
                interactions: Shared<Interaction> = Shared::default(),
                    to: FullProxies, blend: Later, rank: 20, compare: NetworkedEntries,
                    wire: LIST;
                /// What happened lately, oldest first.
                events: Shared<Event> = Shared::default(),
                    to: AllProxies, blend: Later, rank: 140, compare: Exact,
                    wire: LIST;
            }
            added {
                /// Under `networked_contacts`: which of a wall, a ceiling and steep ground the last move ended
                /// against, as bits.
                touched_surfaces: u32 = 0, to: FullProxies, blend: Earlier, rank: 101, compare: Exact;
                /// Under `networked_contacts`: the normal of that wall, or zero.
                wall_normal: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 102, compare: Within(ANGLE_TOLERANCE);
                /// Under `networked_contacts`: the normal of that ceiling, or zero.
                ceiling_normal: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 103, compare: Within(ANGLE_TOLERANCE);
                /// Under `networked_contacts`: the velocity of the ground underfoot. A movement base that is out of
                /// step has another on each machine, which is no fault of its rider's.
                ground_velocity: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 104, compare: Ignored;
                /// Under `networked_contacts`: the angular velocity of the ground underfoot.
                ground_spin: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 105, compare: Ignored;
                /// Under `networked_contacts`: how fast the last landing was, in metres a second.
                landing_speed: f32 = 0.0, to: FullProxies, blend: Later, rank: 106, compare: Ignored;
                /// For a game whose object has its origin elsewhere than at the feet: where, in the body's frame.
                origin_offset: Vec3 = Vec3::ZERO, to: AllProxies, blend: Linear, rank: 85, compare: Exact;
                /// For a game that takes the capsule from one of its object's shapes: which, counting from one.
                shape_number: u32 = 0, to: AllProxies, blend: Earlier, rank: 83, compare: Exact;
                /// Where the game has that shape's centre. The origin's offset says the same but for rounding, and
                /// a rollback has to give a script back the very bits that it wrote.
                shape_center: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 84, compare: Exact;
                /// How the character is joined to its movement base.
                base_link: BaseLink = BaseLink::Contact, to: AllProxies, blend: Earlier, rank: 131, compare: Exact;
                /// How far the movement base was turned about the up direction, in 65,536ths of a turn. A peer that
                /// has the base turned otherwise turns the look with it.
                base_heading: u32 = 0, to: AllProxies, blend: ShortestTurn, rank: 132, compare: Ignored;
                /// The velocity of the movement base at the character, as the last tick measured it.
                base_velocity: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 133, compare: Ignored;
                /// In the air, the part of the dynamic velocity that the movement base has handed over. While
                /// attached, what it would hand over.
                inherited_velocity: Vec3 = Vec3::ZERO, to: Owner, blend: Later, rank: 134, compare: Ignored;
                /// How many times it has been teleported by something other than the command, which is an event.
                placements: u32 = 0, to: AllProxies, blend: Earlier, rank: 95, compare: Exact;
                /// The normal of the one-sided surface that it has entered from behind and is still in, or zero.
                passed_sheet: Vec3 = Vec3::ZERO, to: FullProxies, blend: Earlier, rank: 107, compare: Within(ANGLE_TOLERANCE);
                /// Whether it was put inside a closed mesh, and still overlaps the backs of its faces.
                is_in_mesh: bool = false, to: FullProxies, blend: Earlier, rank: 108, compare: Exact;
                /// The sum of the world's origin shifts, rounded.
                world_origin_high: Vec3 = Vec3::ZERO, to: AllProxies, blend: Later, rank: 86, compare: Exact;
                /// What that rounding has left out, which matters after a long journey.
                world_origin_low: Vec3 = Vec3::ZERO, to: AllProxies, blend: Later, rank: 87, compare: Exact;
                $($($test_rows)*)?
            }
        }
    };
}
