//! Everything that carries over from one tick to the next, made from the rows of `table.rs`.

use glam::{Affine3A, Quat, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

use super::added::AddedRow;
use super::audience::Audience;
use super::blend::*;
use super::compare::*;
use super::{runs, variables};
use crate::settings::{BaseLink, Settings};
use crate::values::{Interaction, InteractionKind, Key, Look, Name, Shared, Tick, Value};

macro_rules! declare {
    (
        fields { $(
            $(#[doc = $doc:tt])* $name:ident: $type:ty = $default:expr,
            to: $audience:ident, blend: $blend:ident, rank: $rank:literal, compare: $compare:expr,
            wire: $form:expr;
        )* }
        added { $($added:tt)* }
    ) => {
        /// A character between two ticks. Given the same state, settings, input and world, a tick gives the
        /// same bits.
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        pub struct State { $($(#[doc = $doc])* pub $name: $type,)* }

        clone_by_field!(State: $($name),*);

        impl Default for State {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        struct Audiences { $($name: Audience,)* }

        const AUDIENCES: Audiences = Audiences { $($name: Audience::$audience,)* };

        impl State {
            /// Names the first field in which two states differ. Causes come before their effects.
            pub fn first_difference(&self, other: &Self) -> Option<&'static str> {
                let fields = [$(($compare.differs(&self.$name, &other.$name), $rank, stringify!($name))),*];
                let added = AddedRow::all().map(|row| (row.differs(self, other), row.rank, row.name));
                let differing = fields.into_iter().chain(added).filter(|&(differs, ..)| differs);
                differing.min_by_key(|&(_, rank, _)| rank).map(|(.., name)| name)
            }

            /// Whether two states of a rider differ by no more than its movement base accounts for, when that
            /// base is not in the same place on both machines.
            #[doc(hidden)]
            pub fn is_close_for_rider(&self, other: &Self) -> bool {
                $($compare.is_close(&self.$name, &other.$name) &&)*
                    AddedRow::all().all(|row| (row.is_close)(self, other))
            }

            /// Takes over the rows that a peer is sent, and keeps its own values of the rest.
            pub(crate) fn take_rows_for(&mut self, peer: Audience, other: Self) {
                for row in AddedRow::all().filter(|row| row.audience.includes(peer)) {
                    variables::set_reserved(&mut self.variables, row.key, other.variable(row.key).cloned());
                }
                $(if AUDIENCES.$name.includes(peer) { self.$name = other.$name; })*
            }

            #[inline]
            fn blend_rows(&mut self, from: &Self, to: &Self, share: f32, between: Between) {
                $($blend::blend(&mut self.$name, &from.$name, &to.$name, share, between);)*
                if from.variables != to.variables {
                    for row in AddedRow::differing(from, to) {
                        (row.blend)(self, from, to, share, between);
                    }
                }
            }
        }
    };
}

with_state!(declare);

impl State {
    /// The most variables that scripts may keep in one character. Each item of a collection counts as one.
    pub const MAX_VARIABLES: usize = variables::MAX_OF_SCRIPTS;
    /// The most entries in [`Self::variables`], with those under reserved keys.
    #[doc(hidden)]
    pub const MAX_VARIABLE_ENTRIES: usize = Self::MAX_VARIABLES + AddedRow::COUNT;

    /// The rotation of the body.
    pub fn rotation(&self) -> Quat {
        self.up_frame * self.look.body_rotation()
    }

    /// Whether the character is fixed to its movement base.
    #[inline]
    pub fn is_attached(&self) -> bool {
        self.anchor.is_some() && self.base_link() == BaseLink::Attached
    }

    /// Whether both states have a movement base, and it is the same.
    #[doc(hidden)]
    pub fn shares_base(&self, other: &Self) -> bool {
        self.anchor.as_ref().zip(other.anchor.as_ref()).is_some_and(|(own, other)| own.body == other.body)
    }

    /// The variable of that name.
    pub fn variable(&self, key: Key) -> Option<&Value> {
        variables::get(&self.variables, key)
    }

    /// Sets a variable. Returns false if it is new and there is no room for it.
    pub fn set_variable(&mut self, key: Key, value: Value) -> bool {
        variables::set(&mut self.variables, key, value)
    }

    /// Whether a key is that of an added row, and not of a script's variable.
    #[doc(hidden)]
    pub fn is_reserved(key: Key) -> bool {
        AddedRow::of(key).is_some()
    }

    /// The variables that belong to scripts, without those under reserved keys.
    #[doc(hidden)]
    pub fn script_variables(&self) -> impl Iterator<Item = &(Key, Value)> {
        variables::of_scripts(&self.variables)
    }

    /// The variables that a peer is sent. `peer` is the narrowest audience that it is in.
    #[doc(hidden)]
    #[inline]
    pub fn variables_for(&self, peer: Audience) -> Shared<(Key, Value)> {
        let mut sent = self.variables.clone();
        runs::retain(&mut sent, |entry| {
            let audience = if runs::is_owner_only(entry) { Audience::Owner } else { AUDIENCES.variables };
            AddedRow::of(entry.0).map_or(audience, |row| row.audience).includes(peer)
        });
        sent
    }

    /// Checks a list of variables that is to be sent or has arrived. An error names what is wrong. A script's
    /// variable may be any value, NaN included.
    #[doc(hidden)]
    #[inline]
    pub fn check_variables(list: &[(Key, Value)]) -> Result<(), &'static str> {
        if variables::of_scripts(list).count() > Self::MAX_VARIABLES {
            return Err("number of variables");
        }
        if !list.is_sorted_by(|a, b| a.0 < b.0) {
            return Err("order of variables");
        }
        let invalid =
            list.iter().find_map(|(key, value)| AddedRow::of(*key).filter(|row| !(row.is_valid)(value)));
        invalid.map_or(Ok(()), |row| Err(row.name))
    }

    /// The targets of the interactions of one kind.
    pub fn targets(&self, kind: InteractionKind) -> impl Iterator<Item = &Name> {
        self.interactions.iter().filter(move |entry| entry.kind == kind).map(|entry| &entry.target)
    }

    /// This state without the parts that name something which other peers do not know.
    pub(crate) fn networked(&self) -> Self {
        let mut state = self.clone();
        state.interactions.retain(|entry| entry.networked);
        state.anchor.take_if(|anchor| !anchor.body.is_stable());
        state
    }
}

/// A proxy's state part of the way between two snapshots.
pub(crate) fn interpolate(from: &State, to: &State, share: f32) -> State {
    let mut state = to.clone();
    state.blend_rows(from, to, share, Between::Snapshots);
    state
}

/// Blends the continuous parts of two ticks' states, other than the look, into `state`.
pub(crate) fn blend(state: &mut State, from: &State, to: &State, share: f32) {
    state.blend_rows(from, to, share, Between::Ticks);
}

/// Walkable ground underfoot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    /// The normal of the surface. On a ledge's edge it is that of the top, not of the contact.
    pub normal: Vec3,
    /// The gap to it, in metres. Nearly always zero.
    pub distance: f32,
    /// How far the surface that bears the character is above its feet, in metres. Steps are measured from it.
    pub level: f32,
    /// Whether the capsule rests on an edge rather than on a face.
    pub on_edge: bool,
}

/// A movement base: the body or the other character that a character moves with, and its place on that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The body's name.
    pub body: Name,
    /// The character's position in the body's frame, unscaled.
    pub offset: Vec3,
}

impl Anchor {
    /// The offset of a position on a base that has this unscaled pose.
    #[doc(hidden)]
    pub fn offset_of(pose: &Affine3A, position: Vec3) -> Vec3 {
        (pose.matrix3.transpose() * (Vec3A::from(position) - pose.translation)).into()
    }
}

/// Something that happened in a tick. Keeping events in the state lets them be predicted, corrected and sent
/// like the rest of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When it happened.
    pub tick: Tick,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// An event is in the state of tick `t` while `t - tick` is below this: long enough to outlast any loss. Above
    /// 60 ticks a second it is there for the same two seconds.
    pub const LIFETIME: u32 = 120;
    /// The most events in a state. The oldest make way.
    pub const MAX: usize = 32;
}

/// The sorts of [`Event`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EventKind {
    /// A jump began.
    Jumped,
    /// The character came to stand on the ground.
    Landed,
    /// The character was put somewhere else.
    Teleported,
    /// The game's own event.
    Custom(Name),
}

/// A character as the server had it at the end of a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The tick.
    pub tick: Tick,
    /// The state, less the interactions and the anchor that are not networked.
    pub state: State,
    /// The networked settings.
    pub settings: Settings,
}
