//! An entity: something that is predicted and sent like a character, but has no input and makes no move. A door, a
//! pick-up or a rocket is one.
//!
//! It keeps a [`State`], so that it shares the characters' wire format, blending and events. The position and the up
//! frame hold its transform in the frame of its parent, and the dynamic velocity is how fast that has changed.
//!
//! | Module | Job |
//! |---|---|
//! | `state` | what an entity keeps in a state |
//! | `spawn` | the name of one that was made from a scene |
//! | `authority` | which peers predict it |
//! | `rollback` | following the server |
//! | `rigid` | steering a rigid body, which cannot be rolled back |
//! | `events` | emitting events, and announcing each once |
//! | `render` | the transform to draw |
//! | `hitbox` | the past of a shape that only queries meet |

mod authority;
mod events;
mod hitbox;
mod render;
mod rigid;
mod rollback;
mod spawn;
mod state;

pub use authority::{Policy, Predictors};
use glam::{Affine3A, DVec3, Vec3};
pub use hitbox::Hitbox;
pub use rigid::{Impulse, Kinetics, Rigid, Steering};
pub use rollback::Checkpoint;
pub use spawn::Spawn;
pub use state::BadTransform;

use crate::collision::{Travel, blend_poses};
use crate::data::State;
use crate::history::{Announcer, Changes};
use crate::values::{Draws, MAX_MAGNITUDE, Moment, Name, PeerId, Tick, TickRate};

/// A step of more than this many metres that the last step does not explain is a teleport.
const JUMP: f32 = 5.0;

/// What this machine is to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The server, or an offline game.
    Authority,
    /// A client that simulates it ahead of the server.
    Predicted,
    /// A client that shows its snapshots.
    Interpolated,
    /// A client that the server tells nothing of it.
    Unknown,
}

/// One entity on one machine.
#[derive(Clone, Debug)]
pub struct Entity {
    /// The name that every peer knows it by.
    pub name: Name,
    /// The game's number for its world.
    pub world: u64,
    /// The [origin](crate::World::origin) of that world.
    pub origin: DVec3,
    /// The state of the running tick or the last one. For an interpolated entity, that which is shown.
    pub state: State,
    /// Which clients the server has predict it.
    pub policy: Policy,
    /// The player who caused it.
    pub owner: PeerId,
    /// Whether the game has anything to run in its ticks.
    pub has_logic: bool,
    /// Present if it is a rigid body of the game's physics.
    pub rigid: Option<Box<Rigid>>,

    spawn: Option<Spawn>,
    /// The tick in which it was spawned, as far as this machine knows. A rollback may take that back.
    born_at: Option<Tick>,
    role: Role,
    rate: TickRate,
    /// The last tick that it has completed.
    tick: Tick,
    history: Changes<State>,
    /// The transform of its parent in the world.
    frames: Changes<Affine3A>,
    rest: Rest,
    /// Whether the game or a snapshot has done something to it since the last tick.
    is_stirred: bool,
    is_over: bool,
    authority: authority::Authority,
    announcer: Announcer,
    smoothing: render::Smoothing,
    draws: Draws,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rest {
    Awake,
    Asked,
    /// Since the end of this tick.
    Resting(Tick),
}

impl Entity {
    /// An entity that every peer has in its scene, after a tick.
    pub fn new(name: Name, role: Role, tick: Tick, rate: TickRate) -> Self {
        Self {
            name,
            world: 0,
            origin: DVec3::ZERO,
            state: State::default(),
            policy: Policy::default(),
            owner: PeerId::NONE,
            has_logic: false,
            rigid: None,
            spawn: None,
            born_at: None,
            role,
            rate,
            tick,
            history: Changes::new(State::absent()),
            frames: Changes::new(Affine3A::IDENTITY),
            rest: Rest::Awake,
            is_stirred: true,
            is_over: false,
            authority: Default::default(),
            announcer: Announcer::shared(rate),
            smoothing: Default::default(),
            draws: Draws::default(),
        }
    }

    /// What this machine is to it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The last tick that it has completed.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Whether it takes part in a tick. In a resimulation it sits out those that the server has told it of.
    pub fn is_in_tick(&self, tick: Tick) -> bool {
        self.role == Role::Authority || self.role == Role::Predicted && tick > self.tick
    }

    /// Whether the game's logic is to run for it in a tick.
    pub fn runs(&self, tick: Tick) -> bool {
        self.is_awake() && self.is_in_tick(tick) && self.born_at != Some(tick)
    }

    /// Whether there is anything to run, to draw or to announce.
    pub fn is_busy(&self, now: Tick) -> bool {
        let changed_at = self.history.changed_at().max(self.frames.changed_at());
        let is_simulated = matches!(self.role, Role::Authority | Role::Predicted);
        is_simulated && self.is_awake()
            || changed_at + 2 > now
            || self.is_stirred
            || self.is_over
            || !self.smoothing.is_settled()
            || self.role == Role::Predicted && self.announcer.is_waiting()
    }

    /// Whether some client's prediction needs a write to it to be noticed in the very tick.
    pub fn is_predicted(&self, now: Tick) -> bool {
        self.role == Role::Predicted || self.role == Role::Authority && self.authority.is_predicted(now)
    }

    /// Asks for its logic not to run again until something else changes its state. It holds only if this tick changes
    /// nothing, so that a peer which does run the next one gets the same.
    pub fn rest(&mut self) {
        if self.rest == Rest::Awake {
            self.rest = Rest::Asked;
        }
    }

    /// Has its logic run again.
    pub fn wake(&mut self) {
        self.rest = Rest::Awake;
    }

    /// Has it count as busy until the end of the tick.
    pub fn stir(&mut self) {
        self.is_stirred = true;
    }

    /// Ends its life with this tick. A rollback may bring it back.
    pub fn despawn(&mut self) {
        self.state.set_despawned(true);
    }

    /// Whether it is in the game: spawned, and not despawned.
    pub fn is_present(&self) -> bool {
        !self.state.is_despawned()
    }

    /// Whether nothing can bring it back, so that the game is to forget it.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Makes the step of this tick a teleport, however short it is.
    pub fn mark_teleported(&mut self) {
        self.state.set_placements(self.history.latest().placements().wrapping_add(1));
    }

    /// How it has come to its present place since the last tick.
    pub fn travel(&self) -> Travel {
        let last = self.history.latest();
        let stride = self.state.position - last.position;
        let surprise = stride - last.dynamic_velocity / self.rate.per_second() as f32;
        let is_jump = stride.length().min(surprise.length()) > JUMP;
        if is_jump || !self.state.continues(last) { Travel::Jump } else { Travel::Swept }
    }

    /// Makes the state that of the end of a tick. Returns whether that tick has changed it, or moved its parent.
    pub fn end_tick(&mut self, tick: Tick) -> bool {
        self.is_stirred = false;
        if self.is_in_tick(tick) {
            self.measure_step();
            if self.rigid.is_some() {
                self.extend_track(tick);
            }
            let has_changed = self.state != *self.history.latest();
            // Old events go only with another change, so that they keep nothing from resting.
            if has_changed {
                self.state.events.retain(|event| tick < event.expiry(self.rate));
            }
            self.rest = match self.rest {
                _ if has_changed => Rest::Awake,
                Rest::Asked => Rest::Resting(tick),
                rest => rest,
            };
            self.tick = tick;
            if !has_changed && self.history.changed_at() < tick {
                return self.frames.changed_at() == tick;
            }
        } else if self.role == Role::Predicted {
            return false;
        }
        self.history.record(tick, &self.state, self.rate);
        self.history.changed_at() == tick || self.frames.changed_at() == tick
    }

    /// Says where its parent is in a forward tick.
    pub fn set_frame(&mut self, tick: Tick, frame: Affine3A) {
        self.frames.record(tick, &frame, self.rate);
    }

    /// Where its parent was at a tick.
    pub fn frame_at(&self, tick: Tick) -> Affine3A {
        *self.frames.at(tick)
    }

    /// Whether its parent moved in a tick.
    pub fn has_frame_moved(&self, tick: Tick) -> bool {
        self.frames.at(tick) != self.frames.at(tick - 1)
    }

    /// Its transform in the world, with the parent where it was at a tick.
    pub fn global_transform(&self, tick: Tick) -> Affine3A {
        *self.frames.at(tick) * self.state.transform()
    }

    /// The position of that transform.
    pub fn global_position(&self, tick: Tick) -> Vec3 {
        self.frames.at(tick).transform_point3(self.state.position)
    }

    /// Its transform in the world at a recent moment, unless it was not in the game then.
    pub fn transform_at(&self, moment: Moment) -> Option<Affine3A> {
        let [from, to] = [moment.tick, moment.tick + 1].map(|tick| self.history.at(tick));
        let [start, end] = [moment.tick, moment.tick + 1].map(|tick| self.frames.at(tick));
        let frame = blend_poses(start, end, moment.share);
        (!from.is_despawned()).then(|| frame * from.transform_towards(to, moment.share))
    }

    /// A seed for random numbers, which is another at each call in a tick, and the same on every peer and in every run.
    pub fn draw_seed(&mut self, tick: Tick) -> u64 {
        self.draws.next(&self.name, tick)
    }

    /// Follows an origin shift. A spawned entity has no parent to take it along, so its own position moves.
    pub fn shift(&mut self, offset: Vec3, origin: DVec3) {
        self.origin = origin;
        if self.spawn.is_none() {
            return self.frames.edit_all(|frame| frame.translation += glam::Vec3A::from(offset));
        }
        let shift = |state: &mut State| {
            state.position += offset;
            state.set_world_origin(origin);
        };
        shift(&mut self.state);
        self.history.edit_all(shift);
        self.smoothing.shift(offset);
    }

    fn is_awake(&self) -> bool {
        self.has_logic && !matches!(self.rest, Rest::Resting(_)) && self.is_present()
    }

    fn measure_step(&mut self) {
        let last = self.history.latest();
        if last.is_despawned() || self.state.position == last.position {
            self.state.dynamic_velocity = Vec3::ZERO;
            return;
        }
        let velocity = (self.state.position - last.position) * self.rate.per_second() as f32;
        if self.travel() == Travel::Jump && self.is_present() {
            self.mark_teleported();
        }
        self.state.dynamic_velocity = velocity.clamp(Vec3::splat(-MAX_MAGNITUDE), Vec3::splat(MAX_MAGNITUDE));
    }
}
