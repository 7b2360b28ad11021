//! Reading a GridMap from its cells. Its bodies are hidden in the engine, and only a query would reveal them.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use godot::classes::{GridMap, MeshLibrary, Shape3D};
use godot::prelude::*;

use super::shapes::ShapeRef;

/// Hashing this many cells takes as long as looking at one shape.
const CELLS_PER_SHAPE: usize = 16;

/// Hashes all that decides where its shapes are. No signal reports an edit of a cell. Returns the work that
/// took, counted in shapes.
pub fn hash(map: &Gd<GridMap>, hasher: &mut impl Hasher) -> usize {
    let data = map.get("data");
    let layout = [map.get_center_x(), map.get_center_y(), map.get_center_z()];
    (data.hash_u32(), layout, map.get_cell_size().to_variant().hash_u32(), map.get_cell_scale().to_bits())
        .hash(hasher);
    let mut items = 0;
    if let Some(library) = map.get_mesh_library() {
        for &item in library.get_item_list().as_slice() {
            items += 1;
            library.get_item_shapes(item).hash_u32().hash(hasher);
        }
    }
    let cells = data
        .try_to::<VarDictionary>()
        .ok()
        .and_then(|data| data.get("cells")?.try_to::<PackedInt32Array>().ok());
    // Each cell is three numbers.
    cells.map_or(0, |cells| cells.len() / 3) / CELLS_PER_SHAPE + items
}

/// Visits each shape of each cell, with its transform in the map.
pub fn visit_shapes(map: &Gd<GridMap>, visit: &mut dyn FnMut(&ShapeRef, Transform3D)) {
    let Some(library) = map.get_mesh_library() else { return };
    let items: HashMap<_, _> =
        library.get_item_list().as_slice().iter().map(|&item| (item, item_shapes(&library, item))).collect();
    let scale = Basis::from_scale(Vector3::splat(map.get_cell_scale()));
    for cell in map.get_used_cells().iter_shared() {
        let placed = Transform3D::new(map.get_cell_item_basis(cell) * scale, map.map_to_local(cell));
        for (shape, transform) in items.get(&map.get_cell_item(cell)).into_iter().flatten() {
            visit(shape, placed * *transform);
        }
    }
}

fn item_shapes(library: &Gd<MeshLibrary>, item: i32) -> Vec<(ShapeRef, Transform3D)> {
    let entries: Vec<_> = library.get_item_shapes(item).iter_shared().collect();
    let pair = |pair: &[Variant]| {
        Some((ShapeRef::Resource(pair[0].try_to::<Gd<Shape3D>>().ok()?), pair[1].try_to().ok()?))
    };
    entries.chunks_exact(2).filter_map(pair).collect()
}
