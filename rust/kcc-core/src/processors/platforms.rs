//! Riding on a movement base: being carried by it, and getting on and off.

use glam::{Quat, Vec3};

use super::{Processor, Stage, Update};
use crate::character::{BaseMove, shared_velocity};
use crate::collision::{BodyId, Contact, SEAM, Source, TOUCH};
use crate::data::Pass;
use crate::settings::{BaseLink, BodyShape};

/// Normals whose shares of the up direction differ by less than this are equally level.
const AS_LEVEL: f32 = 1.0e-6;
/// A base whose velocity differs by this much from what it handed over has gone its own way, in metres a second.
const PARTING_SPEED: f32 = 8.0;
/// Under `carried_while_airborne`, how far below the character its base may be, in metres.
const CARRY_HEIGHT: f32 = 16.0;

/// Carries and turns a character with its movement base, and hands that base's velocity over when it leaves.
#[derive(Clone, Copy, Debug)]
pub struct Platforms;

impl Processor for Platforms {
    fn priority(&self) -> i32 {
        400
    }

    #[inline(always)]
    fn run(&self, stage: Stage, update: &mut Update) {
        // Between ticks platforms stand still, and the drawn pose is moved with them afterwards.
        let is_fixed = |update: &Update| update.character.pass() != Some(Pass::Render);
        match stage {
            Stage::BeginMove if is_fixed(update) => carry(update),
            Stage::EndMove if is_fixed(update) && !update.character.moved_by_script() => {
                land(update);
                settle_base(update, |velocity| velocity);
            }
            _ => {}
        }
    }
}

fn carry(update: &mut Update) {
    let (world, character) = (update.world, &*update.character);
    let may_ride = world.has_movers() || character.fixed.state.anchor.is_some();
    if !may_ride || character.settings.shape == BodyShape::None || character.progress.base.is_carried {
        return;
    }
    if let Some(contact) = carrying_contact(update) {
        return carry_by_contact(update, &contact);
    }
    let Some(body) = update.character.base_in(world) else { return };
    let (stride, character) = (stride_under(update, body), &mut *update.character);
    let (seconds, state) = (character.fixed.update_delta_time, &mut character.fixed.state);
    if state.base_link() == BaseLink::Carried {
        let turn =
            Quat::from_scaled_axis(world.turn(body).project_onto_normalized(character.settings.up_direction));
        (state.kinematic_velocity, state.dynamic_velocity) =
            (turn * state.kinematic_velocity, turn * state.dynamic_velocity);
        character.be_carried(world, body, stride);
    } else if state.ground.is_some() && world.is_character(body) {
        character.be_carried(world, body, stride);
    } else if state.ground.is_none() {
        // A body that has jumped has no stride, and only the place on it shows the jump.
        let place = state
            .anchor
            .as_ref()
            .zip(world.base_pose(body))
            .map(|(on, pose)| pose.transform_point3(on.offset));
        if place.is_none_or(|place| place.distance(state.position + stride) > PARTING_SPEED * seconds) {
            return;
        }
        (character.progress.base.body, character.progress.base.stride) = (Some(body), stride);
        // A flight is predicted in the frame of the server's base, so it follows each jerk of this machine's copy.
        if let Some(velocity) = character.server_velocity(world, body) {
            character.fixed.platform_delta = stride - velocity * seconds;
            character.progress.base.slip = character.fixed.platform_delta / seconds;
        }
    }
}

/// How far a base takes the character's place in this tick, before the move.
fn stride_under(update: &Update, body: BodyId) -> Vec3 {
    if update.world.is_character(body) {
        update.body.map_or(Vec3::ZERO, |own| update.world.carry_of(own).stride)
    } else {
        update.world.stride_from(body, update.character.fixed.state.position)
    }
}

/// The mover or the conveyor that the character stands on, or that it clings to as a wall.
fn carrying_contact(update: &mut Update) -> Option<Contact> {
    let (character, state) = (&*update.character, &update.character.data().state);
    // What carries faces this way, is this far off, and is on these layers.
    let (facing, distance, layers) = match state.ground {
        Some(ground) => (character.settings.up_direction, ground.distance, character.platform_floor_layers()),
        None if character.platform_wall_layers() == 0 || state.wall_normal() == Vec3::ZERO => return None,
        None => (state.wall_normal(), 0.0, character.platform_wall_layers()),
    };
    update.mover().begin_walk();
    let (walk, gap) = (update.walk, distance + 2.0 * TOUCH);
    update.mover().mover_reach(walk.capsule.bounds(Vec3::ZERO).grown(gap))?;
    update.mover().touch(Vec3::ZERO);
    let underfoot = update
        .scratch
        .contacts
        .iter()
        .filter(|contact| contact.source <= Source::Mover && contact.gap <= gap);
    let top = underfoot.clone().map(|contact| contact.normal.dot(facing)).fold(SEAM, f32::max);
    // A belt or a turntable that is flush with a floor carries, whichever of the two was found first.
    let pace = |contact: &&Contact| {
        let velocity = surface_motion(update, contact).0 + walk.level(contact.stride);
        (velocity.length_squared().to_bits(), velocity.to_array().map(f32::to_bits))
    };
    let most_level = underfoot.filter(|contact| contact.normal.dot(facing) > top - AS_LEVEL);
    let is_on_layers =
        |contact: &&Contact| update.world.body(contact.body).is_some_and(|body| body.layer & layers != 0);
    most_level.rev().max_by_key(pace).filter(is_on_layers).copied()
}

fn carry_by_contact(update: &mut Update, contact: &Contact) {
    let (seconds, (velocity, spin)) =
        (update.character.fixed.update_delta_time, surface_motion(update, contact));
    // The centre of the round foot keeps its distance from a platform that tilts; the lowest point does not.
    let center = update.walk.capsule.axis(Vec3::ZERO).a;
    let motion = update.scratch.near.motion(contact.candidate);
    let stride =
        motion.map_or(Vec3::ZERO, |motion| motion.rewound(0.0).inverse().transform_point3(center) - center);
    let character = &mut *update.character;
    character.be_carried(update.world, contact.body, stride);
    character.fixed.platform_delta += velocity * seconds;
    if spin != Vec3::ZERO {
        character.turn_with_base(update.world.turn(contact.body) + spin * seconds);
    }
}

/// The velocity and spin of a conveyor's surface at a contact. The velocity is that of the chord which the
/// point travels in this update, as the tangent would spiral outwards.
pub(super) fn surface_motion(update: &Update, contact: &Contact) -> (Vec3, Vec3) {
    let (world, seconds) = (update.world, update.character.data().update_delta_time);
    let (Some(body), Some(pose)) = (world.body(contact.body), world.pose_at(contact.body, world.tick()))
    else {
        return Default::default();
    };
    let arm = contact.point + update.scratch.near.origin - Vec3::from(pose.translation);
    let chord = glam::Quat::from_scaled_axis(body.surface_spin * seconds) * arm - arm;
    ((body.surface_velocity + chord / seconds).reject_from_normalized(contact.normal), body.surface_spin)
}

/// The speed that a character shares with the ground that it lands on is the ground's from now on.
#[inline]
fn land(update: &mut Update) {
    let (character, data) = (&*update.character, &update.character.fixed);
    let Some(contact) = &update.support else { return };
    let mut change = Vec3::ZERO;
    if !data.was_grounded && !character.progress.base.is_carried {
        let (velocity, inherited) = (data.state.dynamic_velocity, data.state.inherited_velocity());
        if velocity != Vec3::ZERO || inherited != Vec3::ZERO {
            let ground = character.velocity_of_base(update.world, contact.body, contact.stride)
                + surface_motion(update, contact).0;
            change = -shared_velocity(velocity, inherited, update.walk.level(ground));
        }
    }
    update.character.fixed.state.dynamic_velocity += change;
}

/// Decides which base a move has ended on. `taken` is what a character that leaves keeps of the base's velocity.
#[inline]
pub(super) fn settle_base(update: &mut Update, taken: impl Fn(Vec3) -> Vec3) {
    match update.support {
        Some(ref contact) if contact.source == Source::Still && !update.character.progress.base.is_in_use => {
        }
        Some(contact) => stand_on(update, &contact),
        None => match holder(update) {
            Some(body) => hang_from(update, body),
            None => fly(update, taken(update.character.carried_velocity())),
        },
    }
}

fn stand_on(update: &mut Update, contact: &Contact) {
    let (world, character) = (update.world, &mut *update.character);
    let base = character.progress.base;
    let is_same = base.body == Some(contact.body);
    character.progress.base.is_settled = false;
    // A body that has just stopped is still drawn on its way there.
    if contact.source != Source::Still || is_same && character.is_moving_base(world, contact.body) {
        character.note_base(
            world,
            contact.body,
            if is_same { base.stride } else { contact.stride },
            BaseLink::Contact,
        );
        character.fixed.state.set_inherited_velocity(Vec3::ZERO);
    }
}

/// The body that goes on carrying a character which is in the air.
fn holder(update: &Update) -> Option<BodyId> {
    let (world, character, base) = (update.world, &*update.character, &update.character.progress.base);
    if base.hold.is_some() || !base.is_carried || !character.carried_while_airborne() {
        return base.hold;
    }
    let (up, feet) = (character.settings.up_direction, character.fixed.state.position);
    let from = feet + up * character.settings.radius;
    let below = world.cast_ray(from, feet - up * CARRY_HEIGHT, &character.filter(update.body))?.body;
    let is_moving =
        world.is_moving(below) || base.body == Some(below) && character.is_moving_base(world, below);
    (is_moving && world.name(below).is_some()).then_some(below)
}

fn hang_from(update: &mut Update, body: BodyId) {
    let (world, character) = (update.world, &mut *update.character);
    let base = character.progress.base;
    let mut stride = base.stride;
    if !base.is_carried || base.body != Some(body) {
        stride = world.stride_to(body, character.fixed.state.position);
        character.change_frame(world, body, stride);
    }
    character.note_base(world, body, stride, BaseLink::Carried);
}

/// Hands a velocity over, and keeps the base for as long as the character flies along with it.
fn fly(update: &mut Update, handed: Vec3) {
    let (world, character) = (update.world, &mut *update.character);
    character.fixed.state.dynamic_velocity += handed;
    let BaseMove { body: Some(body), stride, is_carried, .. } = character.progress.base else { return };
    let (seconds, base) = (character.fixed.update_delta_time, &mut character.progress.base);
    // A script may make another move in this tick, which has nothing left to take over.
    (base.is_carried, base.is_settled, base.slip) = (false, false, character.fixed.platform_delta / seconds);
    if is_carried {
        character.fixed.state.set_inherited_velocity(handed + Vec3::ZERO);
    }
    let state = &character.fixed.state;
    let flies_along = (character.is_moving_base(world, body) || world.is_character(body))
        && character.velocity_of_base(world, body, stride).distance(state.inherited_velocity())
            <= PARTING_SPEED
        && world.is_in_reach(body, state.position, character.settings.up_direction, seconds);
    if flies_along {
        character.note_base(world, body, stride, BaseLink::Contact);
    }
}
