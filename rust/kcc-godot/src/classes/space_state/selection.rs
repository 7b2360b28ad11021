//! Which bodies the parameters of a query ask for.

use std::rc::Rc;

use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use kcc_core::collision::Filter;
use kcc_core::{BodyId, World};

use crate::classes::query::Query;

/// The most entries in an exclude list.
const MAX_EXCLUDED: usize = 1024;

/// What a query's parameters add to the filter that all queries share.
pub struct Selection {
    areas: bool,
    bodies: bool,
    excluded: Vec<BodyId>,
}

impl Selection {
    /// An entry that stands for nothing is reported and skipped, as the others still say what was meant.
    pub fn new(query: &Query, areas: bool, bodies: bool, exclude: &Array<Rid>) -> Result<Self, String> {
        if exclude.len() > MAX_EXCLUDED {
            return Err(format!(
                "`exclude` to have at most {MAX_EXCLUDED} entries, but got {}",
                exclude.len()
            ));
        }
        let (mut excluded, mut first_stale) = (Vec::new(), None);
        for rid in exclude.iter_shared() {
            match resolve(query, rid) {
                Ok(body) => excluded.extend(body),
                Err(Stale) => first_stale = first_stale.or(Some(rid)),
            }
        }
        if let Some(rid) = first_stale {
            let name = query.name;
            let message =
                format!("{name} skips {rid} in `exclude`, which is null, freed or not in the world");
            query.log.error(&format!("{name} exclude"), message);
        }
        Ok(Self { areas, bodies, excluded })
    }

    pub fn run<T>(&self, query: &Query, ask: impl FnOnce(&World, &Filter) -> T) -> T {
        let view = if self.areas { query.view_with_hitboxes() } else { Rc::default() };
        query.run(self.excluded.clone(), |world, mut filter| {
            (filter.triggers, filter.solids) = (self.areas, self.bodies);
            ask(world, &view.filter(filter))
        })
    }
}

struct Stale;

/// The mirror's body for a RID, or `None` for a body of the engine's that the mirror has not met and so cannot hit.
fn resolve(query: &Query, rid: Rid) -> Result<Option<BodyId>, Stale> {
    if let Some(body) = query.space.body_with_rid(rid) {
        return Ok(Some(body));
    }
    // This is the one getter that does not log an error for a freed body.
    let mut server = PhysicsServer3D::singleton();
    if !rid.is_valid() || server.body_get_direct_state(rid).is_none() {
        return Err(Stale);
    }
    // The engine's own queries name a GridMap or a CSG shape by a body inside it.
    let node = InstanceId::try_from_i64(server.body_get_object_instance_id(rid) as i64);
    Ok(node.and_then(|node| query.space.body_of(node)).filter(|&body| query.space.rid_of(body).is_none()))
}
