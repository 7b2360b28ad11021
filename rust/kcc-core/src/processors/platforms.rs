//! Riding on whatever moves underfoot.

use glam::Vec3;

use super::{Processor, Stage, Update};
use crate::collision::{Contact, SEAM, Source, TOUCH};
use crate::data::{Anchor, Look, Pass};
use crate::settings::BodyShape;

/// Normals whose shares of the up direction differ by less than this are equally level.
const AS_LEVEL: f32 = 1.0e-6;

/// Carries and turns a character with the body that it stands on, and hands that body's velocity over when it
/// leaves. The body is found anew each tick, so none of this is state that could be out of step between peers.
#[derive(Clone, Copy, Debug)]
pub struct Platforms;

impl Processor for Platforms {
    fn priority(&self) -> i32 {
        400
    }

    #[inline(always)]
    fn run(&self, stage: Stage, update: &mut Update) {
        // Between ticks platforms stand still, and the drawn pose is moved with them afterwards.
        match stage {
            Stage::BeginMove if update.character.pass() != Some(Pass::Render) => carry(update),
            Stage::EndMove
                if update.character.pass() != Some(Pass::Render) && !update.character.moved_by_script() =>
            {
                get_on_or_off(update);
                note_anchor(update);
            }
            _ => {}
        }
    }
}

fn carry(update: &mut Update) {
    let (character, state) = (&*update.character, &update.character.data().state);
    if !update.world.has_movers() || character.settings.shape == BodyShape::None {
        return;
    }
    // What carries faces this way, is this far off, and is on these layers.
    let (facing, distance, layers) = match state.ground {
        Some(ground) => (character.settings.up_direction, ground.distance, character.platform_floor_layers()),
        None if character.platform_wall_layers() == 0 || state.wall_normal() == Vec3::ZERO => return,
        None => (state.wall_normal(), 0.0, character.platform_wall_layers()),
    };
    update.mover().begin_walk();
    let (walk, gap) = (update.walk, distance + 2.0 * TOUCH);
    if update.mover().mover_reach(walk.capsule.bounds(Vec3::ZERO).grown(gap)).is_none() {
        return;
    }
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
    let Some(contact) = most_level.rev().max_by_key(pace).filter(is_on_layers) else { return };

    let seconds = update.character.data().update_delta_time;
    let (mut delta, mut turn) = surface_motion(update, contact);
    (delta, turn) = (delta * seconds, turn * seconds);
    if let Some(motion) = update.scratch.near.motion(contact.candidate) {
        // The centre of the round foot keeps its distance from a platform that tilts; the lowest point does not.
        let center = walk.capsule.axis(Vec3::ZERO).a;
        delta += motion.rewound(0.0).inverse().transform_point3(center) - center;
        turn += motion.turn;
    }
    // A script that makes the moves also decides where the body faces.
    let turns = !update.character.moved_by_script();
    let data = update.character.data_mut();
    data.platform_delta = delta;
    if turns {
        data.state.look = data.state.look.turned(Look::new(0.0, walk.height(turn)));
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

fn get_on_or_off(update: &mut Update) {
    let data = update.character.data();
    let change = match update.support {
        None => data.platform_delta / data.update_delta_time,
        // The speed that it shares with the platform is the platform's from now on.
        Some(contact) if !data.was_grounded && data.state.dynamic_velocity != Vec3::ZERO => {
            let velocity = contact.stride / data.update_delta_time + surface_motion(update, &contact).0;
            let (direction, speed) = update.walk.level(velocity).normalize_and_length();
            direction * -data.state.dynamic_velocity.dot(direction).min(speed).max(0.0)
        }
        Some(_) => Vec3::ZERO,
    };
    update.character.data_mut().state.dynamic_velocity += change;
}

/// Notes the moving body that the move has ended on.
pub(super) fn note_anchor(update: &mut Update) {
    let (world, support, state) = (update.world, update.support, &mut update.character.data_mut().state);
    // A body that has just stopped is still drawn on its way there.
    let has_just_stopped = |body| world.pose_at(body, world.tick() - 2) != world.pose_at(body, world.tick());
    let is_mount = |contact: &Contact| {
        contact.source == Source::Mover || world.has_movers() && has_just_stopped(contact.body)
    };
    state.anchor = support.filter(is_mount).and_then(|contact| {
        let pose = world.pose_at(contact.body, world.tick())?;
        let offset =
            (pose.matrix3.transpose() * (glam::Vec3A::from(state.position) - pose.translation)).into();
        Some(Anchor { body: world.name(contact.body)?.clone(), offset })
    });
}
