//! Copying whatever a script's variable holds into a [`Composite`], which shares nothing with it.

use glam::{Vec3, Vec4};
use godot::classes::Script;
use godot::global::{type_convert, type_string};
use godot::prelude::*;
use kcc_core::Name;
use kcc_core::data::runs::VariableError;
use kcc_core::data::{Composite, Form, Value};

use crate::engine::convert::{Bridged, value_of};
use crate::engine::{paths, threads};

/// The types that [`read`] accepts, for messages.
pub const NETWORKED_TYPES: &str = "bool, int, float, String, StringName, vector, Quaternion, Basis, Transform3D, Color \
    or Node, or an array or a dictionary of those";

/// The copy of a variant, or a clause that says what is wrong with it.
pub fn read(variant: &Variant) -> Result<Composite, String> {
    Reader { room: Composite::MAX_VALUES }.read(variant, 0)
}

/// Whether a variable of this type can be networked, as far as the type alone says.
pub fn is_networked_type(kind: VariantType) -> bool {
    read(&type_convert(&Variant::nil(), kind.ord().into())).is_ok()
}

pub fn is_packed(kind: VariantType) -> bool {
    kind.ord() >= VariantType::PACKED_BYTE_ARRAY.ord()
}

/// The object in a variant of that type, unless it has been freed.
pub fn live_object(variant: &Variant) -> Option<Gd<Object>> {
    Gd::try_from_instance_id(variant.object_id_unchecked()?).ok()
}

/// A collection's form, and the parts that stand before its items to say what type they are of.
pub fn signature_of(variant: &Variant) -> Option<(Form, Vec<Composite>)> {
    let typed = |plain, form, roles: &[&str]| {
        let is_typed = variant.call("is_typed", &[]).booleanize();
        let types = roles.iter().filter(|_| is_typed).map(|role| item_type(variant, role));
        (if is_typed { form } else { plain }, types.collect())
    };
    match variant.get_type() {
        VariantType::ARRAY => Some(typed(Form::Array, Form::TypedArray, &[""])),
        VariantType::DICTIONARY => Some(typed(Form::Dictionary, Form::TypedDictionary, &["_key", "_value"])),
        kind if is_packed(kind) => Some((Form::PackedArray, vec![int(kind.ord())])),
        _ => None,
    }
}

/// The number of a built-in type or, for objects, the path of their script or else the name of their class.
fn item_type(collection: &Variant, role: &str) -> Composite {
    let ask = |what: &str| collection.call(&format!("get_typed{role}_{what}"), &[]);
    let builtin: i32 = ask("builtin").to();
    if builtin != VariantType::OBJECT.ord() {
        return int(builtin);
    }
    let path = ask("script").try_to::<Gd<Script>>().ok().map(|script| script.get_path());
    let name = path.filter(|path| !path.is_empty()).unwrap_or_else(|| ask("class_name").stringify());
    Composite::Plain(Value::Text(name.to_string().as_str().into()))
}

fn int(number: i32) -> Composite {
    Composite::Plain(Value::Int(number.into()))
}

struct Reader {
    /// How many more values may be read. It keeps a huge collection from being walked through in every tick.
    room: usize,
}

impl Reader {
    fn read(&mut self, variant: &Variant, depth: usize) -> Result<Composite, String> {
        self.take_room(1)?;
        let ints = |numbers: &[i32]| (Form::IntVector, numbers.iter().copied().map(int).collect());
        let vectors = |form, vectors: &[Vector3]| {
            (form, vectors.iter().map(|&each| Composite::Plain(Value::Vec3(Vec3::core(each)))).collect())
        };
        let (form, parts): (_, Vec<_>) = match variant.get_type() {
            VariantType::NIL => return Ok(Composite::NULL),
            VariantType::STRING_NAME => (Form::Symbol, vec![plain(variant, depth)?]),
            VariantType::VECTOR2I => ints(&variant.to::<Vector2i>().to_array()),
            VariantType::VECTOR3I => ints(&variant.to::<Vector3i>().to_array()),
            VariantType::VECTOR4I => ints(&variant.to::<Vector4i>().to_array()),
            VariantType::VECTOR4 => {
                let numbers = Vec4::from_array(variant.to::<Vector4>().to_array());
                (Form::Vector4, vec![Composite::Plain(Value::Color(numbers))])
            }
            VariantType::BASIS => vectors(Form::Basis, &variant.to::<Basis>().to_cols()),
            VariantType::TRANSFORM3D => {
                let Transform3D { basis, origin } = variant.to();
                vectors(Form::Transform, &[basis.col_a(), basis.col_b(), basis.col_c(), origin])
            }
            VariantType::OBJECT => match node_name(variant, depth)? {
                Some(name) => (Form::Node, vec![Composite::Plain(Value::Text(name))]),
                None => return Ok(Composite::NULL),
            },
            _ => match signature_of(variant) {
                Some((form, types)) => return self.collection(variant, form, types, depth + 1),
                None => return plain(variant, depth),
            },
        };
        self.take_room(parts.len())?;
        Ok(Composite::Group(form, parts))
    }

    fn collection(
        &mut self,
        variant: &Variant,
        form: Form,
        mut parts: Vec<Composite>,
        depth: usize,
    ) -> Result<Composite, String> {
        if depth > Composite::MAX_DEPTH {
            return Err(format!("its collections are nested more than {} deep", Composite::MAX_DEPTH));
        }
        self.take_room(parts.len())?;
        if matches!(form, Form::Dictionary | Form::TypedDictionary) {
            for (key, value) in variant.to::<AnyDictionary>().iter_shared() {
                parts.extend([self.read(&key, depth)?, self.read(&value, depth)?]);
            }
        } else if form == Form::PackedArray && variant.call("size", &[]).to::<i64>() > self.room as i64 {
            return Err(VariableError::TooLarge.to_string());
        } else {
            for item in type_convert(variant, VariantType::ARRAY.ord().into()).to::<AnyArray>().iter_shared()
            {
                parts.push(self.read(&item, depth)?);
            }
        }
        Ok(Composite::Group(form, parts))
    }

    fn take_room(&mut self, values: usize) -> Result<(), String> {
        self.room = self.room.checked_sub(values).ok_or_else(|| VariableError::TooLarge.to_string())?;
        Ok(())
    }
}

fn plain(variant: &Variant, depth: usize) -> Result<Composite, String> {
    value_of(variant).map(Composite::Plain).ok_or_else(|| match variant.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => {
            format!("it holds text of over {} bytes", Name::MAX_LEN)
        }
        _ => wrong_type(variant, depth),
    })
}

fn wrong_type(variant: &Variant, depth: usize) -> String {
    let (subject, found) = (if depth == 0 { "its" } else { "an item's" }, variant.get_type().ord().into());
    format!("{subject} type is {}, and it must be a {NETWORKED_TYPES}", type_string(found))
}

/// A node that has been freed, or is out of the tree, has no name.
fn node_name(variant: &Variant, depth: usize) -> Result<Option<Name>, String> {
    let Some(object) = live_object(variant) else { return Ok(None) };
    let node = object.try_cast::<Node>().map_err(|_| wrong_type(variant, depth))?;
    if !threads::is_main() {
        return Err("it holds a node, whose path can only be read on the main thread".to_owned());
    }
    let Some(name) = node.is_inside_tree().then(|| paths::name_of(&node)).flatten() else { return Ok(None) };
    let is_online = || {
        let peer = node.get_multiplayer().and_then(|api| api.get_multiplayer_peer());
        peer.is_some_and(|peer| !peer.is_class("OfflineMultiplayerPeer"))
    };
    if !name.is_stable() && is_online() {
        return Err(format!(
            "it refers to {name}, whose path differs between peers. Give it and its parents names"
        ));
    }
    Ok(Some(name))
}
