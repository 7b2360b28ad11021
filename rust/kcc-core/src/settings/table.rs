//! The one declaration of every setting.

/// Hands the table of settings to the macro `$callback`.
///
/// A row is `name: Type = default, Rule, Hint;` under the text that becomes its tooltip. The structs,
/// their checks, the wire form and the inspector entries are all made from these rows. The `inherited`
/// rows are networked settings that an engine's body already has as properties.
///
/// Programs build those structs whole, so this table never gains a row. Newer settings have accessors on
/// [`Character`](crate::Character).
#[macro_export]
macro_rules! with_settings {
    ($callback:ident) => {
        $callback! {
            inherited {
                /// The layers that this character is on.
                collision_layer: u32 = 1, Rule::Any, Hint::Plain;
                /// The layers that this character collides with.
                collision_mask: u32 = 1, Rule::Any, Hint::Plain;
            }
            networked {
                "Networked" {
                    /// Capsule collides with the level. None has no collider and makes no physics query, so the
                    /// character passes through everything; its input, scripts and processors still run.
                    shape: BodyShape = BodyShape::Capsule, Rule::Any, Hint::Plain;
                    /// Lets other characters and bodies pass through this one, while areas still detect it. The
                    /// character itself still collides with the level.
                    is_trigger: bool = false, Rule::Any, Hint::Plain;
                    /// Radius of the capsule, in metres. A thin capsule needs more steps to cover a fast move.
                    radius: f32 = 0.35, Rule::Positive, Hint::Range(0.05, 2.0, "m");
                    /// Height of the capsule from the feet to the crown, in metres. Below twice the radius, the
                    /// capsule is a sphere.
                    height: f32 = 1.8, Rule::Positive, Hint::Range(0.1, 5.0, "m");
                    /// How far beyond the capsule colliders are noticed and listed as hits, in metres. Too low,
                    /// and every correction needs another contact pass; too high, and each pass has more to
                    /// test. 10 to 20% of the radius is best.
                    extent: f32 = 0.035, Rule::NotNegative, Hint::Range(0.0, 0.5, "m");
                    /// CCD stops fast moves from passing through thin geometry. Anti Jitter holds the drawn pose
                    /// still within the anti-jitter distance. Prediction Correction blends a wrong prediction
                    /// away instead of jumping to the truth.
                    features: Features = Features::all(), Rule::Any, Hint::Plain;
                    /// How CCD works. Substep cuts a move into steps shorter than the radius. Speculative takes
                    /// the move whole and feeds the contacts ahead of it to the solver, which is cheaper at very
                    /// high speeds.
                    ccd_mode: CcdMode = CcdMode::Substep, Rule::Any, Hint::Plain;
                    /// How the peer that controls this character draws it. Interpolate Render blends the last two
                    /// ticks. Predict Render simulates every frame, which answers input sooner and costs more. On
                    /// a host, this wins over the state authority's behavior.
                    input_authority_behavior: RenderBehavior = RenderBehavior::Interpolate, Rule::Any, Hint::Plain;
                    /// How the server draws this character when no player on the server controls it.
                    state_authority_behavior: RenderBehavior = RenderBehavior::Interpolate, Rule::Any, Hint::Plain;
                    /// What other players' machines keep up to date. Full interpolates all networked data and
                    /// settings. Transform follows only position and rotation, which is cheaper.
                    proxy_interpolation_mode: ProxyMode = ProxyMode::Full, Rule::Any, Hint::Plain;
                    /// Lets the controlling client teleport this character anywhere. Leave it off unless clients
                    /// are trusted.
                    allow_client_teleports: bool = false, Rule::Any, Hint::Plain;
                }
                "Movement" {
                    /// Speed at full input, in metres per second, measured along the ground.
                    kinematic_speed: f32 = 6.0, Rule::NotNegative, Hint::Range(0.0, 30.0, "m/s");
                    /// Upward speed that the jump button gives, in metres per second.
                    jump_speed: f32 = 7.0, Rule::NotNegative, Hint::Range(0.0, 30.0, "m/s");
                    /// Acceleration while airborne, in metres per second squared.
                    gravity: Vec3 = Vec3::new(0.0, -20.0, 0.0), Rule::Finite, Hint::Unit("m/s²");
                    /// The direction from the feet to the head. It decides what is floor, wall and ceiling.
                    up_direction: Vec3 = Vec3::Y, Rule::Direction, Hint::Plain;
                    /// How quickly walking speed follows the input on the ground, in metres per second squared.
                    /// Low values feel like ice; INF is instant.
                    ground_acceleration: f32 = 120.0, Rule::Rate, Hint::Range(0.0, 200.0, "m/s²");
                    /// How quickly walking speed follows the input in the air, in metres per second squared. Zero
                    /// gives no air control; INF is instant.
                    air_acceleration: f32 = 40.0, Rule::Rate, Hint::Range(0.0, 200.0, "m/s²");
                    /// How quickly dynamic velocity, such as a dash or a knock-back, dies away on the ground. A
                    /// push carries the character its speed divided by this value, in metres.
                    ground_friction: f32 = 6.0, Rule::Rate, Hint::Range(0.0, 30.0, "/s");
                    /// How quickly dynamic velocity dies away in the air. Above zero, it also lowers jumps and
                    /// limits the speed of a fall.
                    air_friction: f32 = 0.0, Rule::Rate, Hint::Range(0.0, 10.0, "/s");
                    /// The steepest slope that counts as ground. The character slides down anything steeper.
                    max_ground_angle: f32 = 50_f32.to_radians(), Rule::Slope, Hint::Angle(0.0, 90.0);
                    /// The highest ledge that is climbed without a jump, in metres. Too high, and the character
                    /// walks onto tables.
                    step_height: f32 = 0.35, Rule::NotNegative, Hint::Range(0.0, 1.0, "m");
                    /// How far down a walking character is pulled to stay on the ground, in metres. Too low, and
                    /// it takes off at crests and stairs; too high, and it drops off ledges at once.
                    snap_distance: f32 = 0.3, Rule::NotNegative, Hint::Range(0.0, 1.0, "m");
                    /// Divides impulses and forces, in kilograms. At 1, an impulse is a change of velocity.
                    mass: f32 = 1.0, Rule::Positive, Hint::Range(0.1, 200.0, "kg");
                    /// The greatest force with which the character pushes rigid bodies, in newtons. At zero they
                    /// are walls.
                    push_strength: f32 = 300.0, Rule::NotNegative, Hint::Range(0.0, 2000.0, "N");
                    /// How long after walking off a ledge the jump button still works, in seconds.
                    coyote_time: f32 = 0.1, Rule::NotNegative, Hint::Range(0.0, 0.5, "s");
                    /// How long a press of the jump button in the air waits for a landing, in seconds.
                    jump_buffer_time: f32 = 0.1, Rule::NotNegative, Hint::Range(0.0, 0.5, "s");
                    /// The built-in processors that run. Switch one off to replace it with your own.
                    built_in_processors: BuiltIns = BuiltIns::all(), Rule::Any, Hint::Plain;
                }
                "Network" {
                    /// The id of the peer whose input drives this character. With 0 the server drives it, through
                    /// commands or its input hook. The server may change it at any time.
                    input_authority: PeerId = PeerId::NONE, Rule::Any, Hint::Plain;
                }
            }
            local {
                "Local" {
                    /// A script or a processor that displaces the character by this many metres in one tick, with a
                    /// write to its position or an external delta, has teleported it. That is drawn as a jump,
                    /// not a glide. No speed is a teleport. Keep it the same on every peer.
                    teleport_threshold: f32 = 1.0, Rule::NotNegative, Hint::Range(0.1, 20.0, "m");
                    /// The most pieces that a step is cut into when it runs into an edge, and the most rounds of
                    /// depenetration for each. Lower is faster and less exact in corners. Keep it the same on
                    /// every peer.
                    max_penetration_steps: u32 = 8, Rule::Between(1.0, 64.0), Hint::Range(1.0, 16.0, "");
                    /// The longest CCD step, as a share of the radius, from 0.25 to 0.75. Lower is more exact and
                    /// slower. Keep it the same on every peer.
                    ccd_radius_multiplier: f32 = 0.75, Rule::Between(0.25, 0.75), Hint::Range(0.25, 0.75, "");
                    /// How far the simulated position may stray before the drawn one follows, in metres: x across
                    /// and y along the up direction. It hides shaking, at the price of a delay when the character
                    /// turns round. Collision itself does not shake, so it starts at zero.
                    anti_jitter_distance: Vec2 = Vec2::ZERO, Rule::NotNegative, Hint::Unit("m");
                    /// How quickly a prediction error fades from the drawn pose, per second. Too low, and the
                    /// character is long drawn where it is not; too high, and corrections look like jumps.
                    prediction_correction_speed: f32 = 15.0, Rule::Rate, Hint::Range(1.0, 60.0, "/s");
                    /// The most collisions, modifiers and ignored colliders that are sent over the network. Any
                    /// more still work on this machine. Keep it the same on every peer.
                    networked_interactions: u32 = 8, Rule::Between(0.0, 32.0), Hint::Range(0.0, 32.0, "");
                    /// On the server: sends this character's position to other players in fewer bytes, rounded to
                    /// about a millimetre. Its own player always gets the exact position.
                    compress_network_position: bool = false, Rule::Any, Hint::Plain;
                    /// Searches for colliders once a move, even if the character is then pushed out of the
                    /// searched box, and lists hits before depenetration. Faster and less exact: meant for bots.
                    /// Keep it the same on every peer.
                    force_single_overlap_query: bool = false, Rule::Any, Hint::Plain;
                    /// Draws the newest look rotation of a locally controlled character instead of interpolating
                    /// it, so that a camera answers the mouse at once.
                    force_predicted_look_rotation: bool = false, Rule::Any, Hint::Plain;
                    /// Collides with the surface triangles of convex meshes rather than with their solid hulls, so
                    /// they are hollow. Keep it the same on every peer.
                    suppress_convex_mesh_colliders: bool = false, Rule::Any, Hint::Plain;
                }
            }
        }
    };
}

/// Hands the table of added settings to the macro `$callback`. Every new setting goes here.
///
/// Its rows are written like those of [`with_settings!`], in groups such as `"Movement" { rows }`. Each makes
/// a getter and a checked setter on [`Character`](crate::Character). A networked one is kept in the state's
/// variables under a reserved key, so it is sent and rolled back with the state. A local one is a field of
/// [`AddedLocalSettings`](crate::settings::AddedLocalSettings). Tokens in square brackets after the callback's name
/// are handed to it first.
#[doc(hidden)]
#[macro_export]
macro_rules! with_added_settings {
    (
        $callback:ident $([$($before:tt)*])? $(, networked { $($test_networked:tt)* } local { $($test_local:tt)* })?
    ) => {
        $callback! {
            $($($before)*)?
            networked {
                "Pushes and Contacts" {
                    /// Lets `jump` and the `add_external_` commands work while Environment is switched off in
                    /// `built_in_processors`. There is then still no gravity, friction or walking.
                    pushes_without_environment: bool = false, Rule::Any, Hint::Plain;
                    /// Makes the contacts part of the state: they are rolled back, and other players learn of
                    /// walls, ceilings and landings. It turns itself on when a tick reads one of them.
                    networked_contacts: bool = false, Rule::Any, Hint::Plain;
                    /// Above zero, this character and others do not block each other. They may overlap, and each is
                    /// eased out of the other at this speed, in metres per second.
                    soft_push_speed: f32 = 0.0, Rule::NotNegative, Hint::Range(0.0, 10.0, "m/s");
                }
                "Platforms" {
                    /// Keeps a jumper in the frame of the moving body below it, so that it comes down on the same
                    /// spot of a deck that turns or speeds up. Otherwise it flies on with the velocity that the
                    /// body had at the take-off.
                    carried_while_airborne: bool = false, Rule::Any, Hint::Plain;
                }
                // An engine offers these in its own way, rather than as properties of every character.
                "Internal" {
                    /// The world axes along which the character cannot move: 1 for X, 2 for Y and 4 for Z.
                    locked_axes: u32 = 0, Rule::Between(0.0, 7.0), Hint::Plain;
                    /// Whether the game's own logic makes the moves, with the dynamic velocity. The rows below
                    /// apply only to such moves, and mean what they do in Godot's CharacterBody3D.
                    moved_by_script: bool = false, Rule::Any, Hint::Plain;
                    /// Whether there are floors and ceilings, or only walls.
                    motion_mode: MotionMode = MotionMode::Grounded, Rule::Any, Hint::Plain;
                    /// Whether a jump slides along a sloping ceiling, or ends there.
                    slide_on_ceiling: bool = true, Rule::Any, Hint::Plain;
                    /// A move that meets a wall within this angle of head-on stops instead of sliding.
                    wall_min_slide_angle: f32 = 15_f32.to_radians(), Rule::Between(0.0, 3.15), Hint::Plain;
                    /// Whether a character that stands on a slope stays there under gravity.
                    floor_stop_on_slope: bool = true, Rule::Any, Hint::Plain;
                    /// Whether the speed along the ground is the same uphill and downhill.
                    floor_constant_speed: bool = false, Rule::Any, Hint::Plain;
                    /// Whether walking is kept from climbing slopes that are too steep.
                    floor_block_on_wall: bool = true, Rule::Any, Hint::Plain;
                    /// What is kept of a platform's velocity on leaving it.
                    platform_on_leave: PlatformOnLeave = PlatformOnLeave::AddVelocity, Rule::Any, Hint::Plain;
                    /// The layers of the floors that carry the character.
                    platform_floor_layers: u32 = u32::MAX, Rule::Any, Hint::Plain;
                    /// The layers of the walls that carry the character.
                    platform_wall_layers: u32 = 0, Rule::Any, Hint::Plain;
                }
                $($($test_networked)*)?
            }
            local {
                $($($test_local)*)?
            }
        }
    };
}
