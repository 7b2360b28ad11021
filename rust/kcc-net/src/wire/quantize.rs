//! Turning a state into a [`QuantizedSnapshot`] and back: one rule for each type, applied to each row of
//! kcc-core's table of state.

use glam::{Quat, Vec3};
use kcc_core::data::{Anchor, Audience, Event, Ground, Interaction, Key, Shared, Value};
use kcc_core::{Look, Settings, State};

use super::layout::Field;
use super::quantized::{MAX_INTERACTIONS, Precision, QuantizedSnapshot};

/// How far the squared length of a rotation may be from one. Rounding accounts for a hundredth of it.
const ROTATION_SLACK: f32 = 0.01;

trait Quantize {
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot);

    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self;

    /// Checks what a simulation relies on, beyond the size of the numbers. An error names what is wrong.
    fn check(_: Field, _: &QuantizedSnapshot) -> Result<(), &'static str> {
        Ok(())
    }
}

macro_rules! declare {
    (
        fields { $(
            $(#[doc = $doc:tt])* $name:ident: $type:ty = $default:expr,
            to: $audience:ident, blend: $blend:ident, rank: $rank:literal, compare: $compare:expr,
            wire: $form:expr;
        )* }
        added { $($added:tt)* }
    ) => { pastey::paste! {
        /// Fills in the rows that a peer is sent. The numbers of the others stay at zero.
        pub fn quantize(state: &State, peer: Audience, into: &mut QuantizedSnapshot) {
            $(if Audience::$audience.includes(peer) {
                state.$name.quantize(Field::[<$name:camel>], into);
            })*
            into.attachments.variables = state.variables_for(peer);
        }

        pub fn dequantize(from: &QuantizedSnapshot) -> State {
            State { $($name: <$type>::dequantize(Field::[<$name:camel>], from),)* }
        }

        /// Applies each row's check.
        pub fn check(quantized: &QuantizedSnapshot) -> Result<(), &'static str> {
            $(<$type>::check(Field::[<$name:camel>], quantized)?;)*
            Ok(())
        }
    }};
}

kcc_core::with_state!(declare);

fn require(holds: bool, part: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(part) }
}

impl Quantize for f32 {
    #[inline]
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        into.set(field, [*self]);
    }

    #[inline]
    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        let [value] = from.get(field);
        value
    }
}

impl Quantize for Look {
    #[inline]
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        into.set(field, [self.pitch, self.yaw]);
    }

    #[inline]
    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        let [pitch, yaw] = from.get(field);
        Self::new(pitch, yaw)
    }
}

impl Quantize for Vec3 {
    #[inline]
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        into.set(field, self.to_array());
    }

    #[inline]
    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        from.vector(field)
    }
}

impl Quantize for Quat {
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        into.set(field, self.to_array());
    }

    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        let rotation = Self::from_array(from.get(field));
        if from.precision == Precision::Exact { rotation } else { rotation.normalize() }
    }

    fn check(field: Field, quantized: &QuantizedSnapshot) -> Result<(), &'static str> {
        let squared = Self::from_array(quantized.get(field)).length_squared();
        require((squared - 1.0).abs() < ROTATION_SLACK, field.form().label)
    }
}

impl Quantize for Option<Ground> {
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        if let Some(Ground { mut normal, distance, mut level, on_edge }) = *self {
            if into.precision != Precision::Exact {
                // With its largest part at one, only the other two change. On a face, the level follows from it.
                normal /= normal.abs().max_element().max(f32::MIN_POSITIVE);
                level = if on_edge { level } else { 0.0 };
            }
            into.set(field, [normal.x, normal.y, normal.z, distance, level]);
            (into.flags.is_grounded, into.flags.is_on_edge) = (true, on_edge);
        }
    }

    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        from.flags.is_grounded.then(|| {
            let [x, y, z, distance, level] = from.get(field);
            let mut ground =
                Ground { normal: Vec3::new(x, y, z), distance, level, on_edge: from.flags.is_on_edge };
            if from.precision != Precision::Exact {
                let Settings { up_direction: up, radius, .. } = *from.attachments.settings;
                ground.normal = ground.normal.normalize_or(up);
                ground.level = if ground.on_edge { level } else { radius * (1.0 - ground.normal.dot(up)) };
            }
            ground
        })
    }
}

impl Quantize for Option<Anchor> {
    fn quantize(&self, field: Field, into: &mut QuantizedSnapshot) {
        if let Some(anchor) = self.as_ref().filter(|anchor| anchor.body.is_stable()) {
            into.set(field, anchor.offset.to_array());
            into.attachments.anchor = Some(anchor.body.clone());
        }
    }

    fn dequantize(field: Field, from: &QuantizedSnapshot) -> Self {
        from.attachments.anchor.clone().map(|body| Anchor { body, offset: from.vector(field) })
    }
}

impl Quantize for Shared<(Key, Value)> {
    /// The added rows in this list have audiences of their own, so [`quantize`] picks its entries for every peer.
    fn quantize(&self, _: Field, _: &mut QuantizedSnapshot) {}

    fn dequantize(_: Field, from: &QuantizedSnapshot) -> Self {
        from.attachments.variables.clone()
    }

    fn check(_: Field, quantized: &QuantizedSnapshot) -> Result<(), &'static str> {
        State::check_variables(&quantized.attachments.variables)
    }
}

impl Quantize for Shared<Interaction> {
    fn quantize(&self, _: Field, into: &mut QuantizedSnapshot) {
        into.attachments.interactions = self.clone();
        into.attachments.interactions.retain(|entry| entry.networked);
    }

    fn dequantize(_: Field, from: &QuantizedSnapshot) -> Self {
        from.attachments.interactions.clone()
    }

    fn check(_: Field, quantized: &QuantizedSnapshot) -> Result<(), &'static str> {
        let list = &quantized.attachments.interactions;
        require(list.len() <= MAX_INTERACTIONS, "number of interactions")?;
        require(
            list.is_sorted_by(|a, b| (a.kind, &a.target) < (b.kind, &b.target)),
            "order of interactions",
        )?;
        require(list.iter().all(|entry| entry.networked), "list of interactions")
    }
}

impl Quantize for Shared<Event> {
    fn quantize(&self, _: Field, into: &mut QuantizedSnapshot) {
        into.attachments.events = self.clone();
    }

    fn dequantize(_: Field, from: &QuantizedSnapshot) -> Self {
        from.attachments.events.clone()
    }

    fn check(_: Field, quantized: &QuantizedSnapshot) -> Result<(), &'static str> {
        require(quantized.attachments.events.len() <= Event::MAX, "number of events")
    }
}
