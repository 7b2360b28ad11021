//! The world's part of a recording: all of it in the first tick, and after that what has changed.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use crate::collision::{
    Body, BodyId, BodyKind, Capsule, Carry, CrowdMember, Part, Placement, Shape, ShapeIdentity, StoredShape,
    World,
};
use crate::movement::bounded;
use crate::values::{Name, Tick};

/// What has changed in the world since the last entry. Bodies go by numbers that mean nothing outside the file.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Changes {
    /// Shapes that are new. Parts count them from the start of the recording.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shapes: Vec<StoredShape>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bodies: Vec<(u64, StoredBody)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<(u64, Vec<(usize, Affine3A)>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    placements: Vec<(u64, Placement)>,
    /// Characters that have changed, or with `None` are no longer in the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    crowd: Vec<(u64, Option<StoredMember>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredBody {
    name: Option<Name>,
    kind: BodyKind,
    layer: u32,
    mask: u32,
    has_processor: bool,
    owner: Option<u64>,
    exceptions: Vec<u64>,
    surface_velocity: Vec3,
    surface_spin: Vec3,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mass: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct StoredMember {
    feet: Vec3,
    radius: f32,
    height: f32,
    up: Vec3,
    layer: u32,
    mask: u32,
    is_trigger: bool,
    #[serde(default)]
    carry: Carry,
}

/// A body as the entries so far describe it.
#[derive(Debug, Default)]
struct Known {
    body: Option<StoredBody>,
    parts: Vec<(ShapeIdentity, Affine3A)>,
    placement: Option<Placement>,
}

pub(super) fn number_of(body: BodyId) -> u64 {
    slotmap::Key::data(&body).as_ffi()
}

#[derive(Debug, Default)]
pub(super) struct SceneWriter {
    bodies: BTreeMap<BodyId, Known>,
    /// Each shape's number. The shape is kept so that no other takes its identity.
    shapes: HashMap<ShapeIdentity, (usize, Shape)>,
    crowd: BTreeMap<u64, StoredMember>,
}

impl SceneWriter {
    pub fn changes(&mut self, world: &World) -> Changes {
        let mut changes = Changes::default();
        let removed = self.bodies.extract_if(.., |&id, _| world.body(id).is_none());
        changes.removed.extend(removed.map(|(id, _)| number_of(id)));
        for (id, parts, placement) in world.contents() {
            let (number, known) = (number_of(id), self.bodies.entry(id).or_default());
            let body = world.body(id).map(|body| store_body(body, world.name(id), world.mass_of(id)));
            if body != known.body {
                changes.bodies.extend(body.clone().map(|body| (number, body)));
                known.body = body;
            }
            let identities = parts.iter().map(|part| (part.shape.identity(), part.transform));
            if !identities.clone().eq(known.parts.iter().copied()) {
                known.parts = identities.collect();
                let stored = parts.iter().map(|Part { shape, transform }| {
                    let next = self.shapes.len();
                    let entry = self.shapes.entry(shape.identity()).or_insert_with(|| {
                        changes.shapes.push(shape.store());
                        (next, shape.clone())
                    });
                    (entry.0, *transform)
                });
                changes.parts.push((number, stored.collect()));
            }
            if known.placement.replace(placement) != Some(placement) || placement.is_moving() {
                changes.placements.push((number, placement));
            }
        }
        let crowd: BTreeMap<_, _> =
            world.crowd_members().iter().map(|member| store_member(member, world)).collect();
        let gone =
            self.crowd.keys().filter(|number| !crowd.contains_key(number)).map(|&number| (number, None));
        let changed = crowd.iter().filter(|&(number, member)| self.crowd.get(number) != Some(member));
        changes.crowd.extend(gone.chain(changed.map(|(&number, &member)| (number, Some(member)))));
        self.crowd = crowd;
        changes
    }
}

fn store_body(body: &Body, name: Option<&Name>, mass: Option<f32>) -> StoredBody {
    // Destructuring makes the compiler insist on every field.
    let &Body {
        kind,
        layer,
        mask,
        has_processor,
        owner,
        ref exceptions,
        surface_velocity,
        surface_spin,
        tag: _,
    } = body;
    let (name, owner) = (name.cloned(), owner.map(number_of));
    let exceptions = exceptions.iter().copied().map(number_of).collect();
    StoredBody {
        name,
        kind,
        layer,
        mask,
        has_processor,
        owner,
        exceptions,
        surface_velocity,
        surface_spin,
        mass,
    }
}

fn store_member(member: &CrowdMember, world: &World) -> (u64, StoredMember) {
    let &CrowdMember { body, feet, capsule: Capsule { radius, height, up }, layer, mask, is_trigger } =
        member;
    let carry = world.carry_of(body);
    (number_of(body), StoredMember { feet, radius, height, up, layer, mask, is_trigger, carry })
}

#[derive(Debug, Default)]
pub(super) struct SceneReader {
    ids: HashMap<u64, BodyId>,
    shapes: Vec<Shape>,
    crowd: BTreeMap<u64, (CrowdMember, Carry)>,
}

impl SceneReader {
    pub fn id_of(&self, number: u64) -> Option<BodyId> {
        self.ids.get(&number).copied()
    }

    /// Takes the world to a tick. Returns `None` if the changes mean nothing.
    pub fn apply(
        &mut self,
        changes: Changes,
        tick: Tick,
        world: &mut World,
        tag_of: impl Fn(&Name) -> u64,
    ) -> Option<()> {
        for shape in changes.shapes {
            self.shapes.push(shape.restore()?);
        }
        for number in changes.removed {
            world.remove(self.ids.remove(&number)?);
        }
        // Bodies refer to each other, so all must exist before any is filled in.
        for (number, _) in &changes.bodies {
            self.ids
                .entry(*number)
                .or_insert_with(|| world.insert(Body::default(), Affine3A::IDENTITY, Vec::new()));
        }
        for (number, stored) in changes.bodies {
            let StoredBody { name, kind, layer, mask, has_processor, surface_velocity, surface_spin, .. } =
                stored;
            let (id, tag) = (self.id_of(number)?, name.as_ref().map_or(0, &tag_of));
            let owner = stored.owner.and_then(|owner| self.id_of(owner));
            let exceptions = stored.exceptions.into_iter().filter_map(|other| self.id_of(other)).collect();
            world.set_mass(id, stored.mass.unwrap_or_default());
            world.set_body(
                id,
                Body {
                    kind,
                    layer,
                    mask,
                    has_processor,
                    owner,
                    exceptions,
                    surface_velocity,
                    surface_spin,
                    tag,
                },
            );
            world.set_name(id, name);
        }
        for (number, placement) in changes.placements {
            world.set_placement(self.id_of(number)?, Some(placement).filter(Placement::is_finite)?);
        }
        for (number, parts) in changes.parts {
            let part = |(shape, transform): (usize, _)| {
                Some(Part { shape: self.shapes.get(shape)?.clone(), transform })
            };
            world.set_parts(self.id_of(number)?, parts.into_iter().map(part).collect::<Option<_>>()?);
        }
        for (number, member) in changes.crowd {
            match member.zip(self.id_of(number)) {
                Some((StoredMember { feet, radius, height, up, layer, mask, is_trigger, carry }, body)) => {
                    let capsule = Capsule { radius, height, up };
                    self.crowd.insert(
                        number,
                        (
                            CrowdMember { body, feet, capsule, layer, mask, is_trigger },
                            Carry {
                                stride: bounded(carry.stride),
                                soft_push_speed: carry.soft_push_speed.max(0.0),
                                ..carry
                            },
                        ),
                    )
                }
                None => self.crowd.remove(&number),
            };
        }
        world.advance(tick);
        let carries = self.crowd.values().map(|(member, carry)| (member.body, *carry));
        world.set_carried_crowd(self.crowd.values().map(|entry| entry.0), carries);
        Some(())
    }
}
