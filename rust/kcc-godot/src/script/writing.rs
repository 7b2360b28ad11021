//! Turning a [`Composite`] back into a variant. It may come from a packet, so what makes no sense becomes null.

use godot::classes::{ClassDb, Expression, ResourceLoader, Script};
use godot::global::{is_same, type_convert};
use godot::prelude::*;
use kcc_core::data::{Composite, Form, Value};

use super::reading::{is_packed, read, signature_of};
use crate::engine::convert::{Bridged, variant_of};
use crate::engine::{paths, threads};

/// A variant that shares no collection with anything else. Nodes are looked for in the game that `subject` is in.
pub fn fresh_variant(composite: &Composite, subject: InstanceId) -> Variant {
    Collections::default().restore(composite, &Variant::nil(), subject)
}

/// The collections that are one variable's own: those that it began with, and those that were made for it.
///
/// They are restored in place, so that a reference to one stays good. A collection that the script has put in since
/// is never written to, because it may belong to something else, such as a table of items.
#[derive(Default)]
pub struct Collections(Vec<Variant>);

impl Collections {
    /// All those in a variant that [`read`] has accepted.
    pub fn within(variant: &Variant) -> Self {
        let items: Vec<_> = match variant.get_type() {
            VariantType::ARRAY => variant.to::<AnyArray>().iter_shared().collect(),
            VariantType::DICTIONARY => variant.to::<AnyDictionary>().values_shared().collect(),
            kind if is_packed(kind) => Vec::new(),
            _ => return Self::default(),
        };
        Self(
            [variant.clone()].into_iter().chain(items.iter().flat_map(|item| Self::within(item).0)).collect(),
        )
    }

    /// The variant that a variable which holds `current` is to be given.
    pub fn restore(&mut self, wanted: &Composite, current: &Variant, subject: InstanceId) -> Variant {
        let mut writer = Writer { unused: std::mem::take(&mut self.0), used: &mut self.0, subject };
        writer.write(wanted, current).unwrap_or_default()
    }
}

struct Writer<'a> {
    /// Each is used once, so that two items which were the same collection can differ.
    unused: Vec<Variant>,
    used: &'a mut Vec<Variant>,
    subject: InstanceId,
}

impl Writer<'_> {
    fn write(&mut self, wanted: &Composite, current: &Variant) -> Option<Variant> {
        let (form, parts) = match wanted {
            Composite::Plain(value) => return Some(variant_of(value)),
            Composite::Group(form, parts) => (*form, parts.as_slice()),
        };
        let plain =
            |index: usize| if let Composite::Plain(value) = parts.get(index)? { Some(value) } else { None };
        let int =
            |index| if let Value::Int(number) = plain(index)? { i32::try_from(*number).ok() } else { None };
        let vector =
            |index| if let Value::Vec3(vector) = plain(index)? { Some(vector.engine()) } else { None };
        let text = || if let Value::Text(text) = plain(0)? { Some(text.as_str()) } else { None };
        let basis = || Some(Basis::from_cols(vector(0)?, vector(1)?, vector(2)?));
        Some(match (form, parts.len()) {
            (Form::Null, _) => Variant::nil(),
            (Form::Symbol, _) => StringName::from(text()?).to_variant(),
            (Form::Node, _) => self.node(text()?)?.to_variant(),
            (Form::IntVector, 2) => Vector2i::new(int(0)?, int(1)?).to_variant(),
            (Form::IntVector, 3) => Vector3i::new(int(0)?, int(1)?, int(2)?).to_variant(),
            (Form::IntVector, _) => Vector4i::new(int(0)?, int(1)?, int(2)?, int(3)?).to_variant(),
            (Form::Vector4, _) => {
                let Value::Color(numbers) = plain(0)? else { return None };
                Vector4::from_array(numbers.to_array()).to_variant()
            }
            (Form::Basis, _) => basis()?.to_variant(),
            (Form::Transform, _) => Transform3D::new(basis()?, vector(3)?).to_variant(),
            (Form::Array | Form::Dictionary, _) => self.collection(wanted, form, (&[], parts), current)?,
            (Form::TypedArray | Form::PackedArray, _) => {
                self.collection(wanted, form, parts.split_at_checked(1)?, current)?
            }
            (Form::TypedDictionary, _) => {
                self.collection(wanted, form, parts.split_at_checked(2)?, current)?
            }
        })
    }

    fn collection(
        &mut self,
        wanted: &Composite,
        form: Form,
        (types, items): (&[Composite], &[Composite]),
        current: &Variant,
    ) -> Option<Variant> {
        let is_alike = signature_of(current).is_some_and(|found| found.0 == form && found.1 == types);
        let is_writable =
            is_alike && (form == Form::PackedArray || !current.call("is_read_only", &[]).booleanize());
        let own = self.unused.iter().position(|own| is_writable && is_same(own, current));
        let target = match own {
            Some(index) => self.unused.remove(index),
            None if is_alike && !self.is_used(current) && read(current).is_ok_and(|held| held == *wanted) => {
                return Some(current.clone());
            }
            None if is_alike => current.call("duplicate", &[]),
            None => empty_collection(form, types)?,
        };
        self.used.push(target.clone());
        if let Ok(old) = target.try_to::<AnyDictionary>() {
            let mut new = VarDictionary::new();
            for [key, value] in items.as_chunks().0 {
                let key = self.write(key, &Variant::nil()).unwrap_or_default();
                new.set(&key, &self.write(value, &old.get(&key).unwrap_or_default()).unwrap_or_default());
            }
            target.call("assign", &[new.to_variant()]);
            return Some(target);
        }
        let old = target.try_to::<AnyArray>().ok();
        let new = items.iter().enumerate().map(|(index, item)| {
            self.write(item, &old.as_ref().and_then(|old| old.get(index)).unwrap_or_default())
                .unwrap_or_default()
        });
        let new = new.collect::<VarArray>().to_variant();
        if old.is_some() {
            target.call("assign", &[new]);
        } else {
            target.call("clear", &[]);
            target.call("append_array", &[type_convert(&new, target.get_type().ord().into())]);
        }
        Some(target)
    }

    fn is_used(&self, collection: &Variant) -> bool {
        self.used.iter().any(|used| is_same(used, collection))
    }

    /// A name never reaches outside the subject's own game.
    fn node(&self, name: &str) -> Option<Gd<Node>> {
        let subject = threads::is_main().then(|| Gd::<Node>::try_from_instance_id(self.subject).ok())??;
        let root = subject
            .is_inside_tree()
            .then(|| paths::root_of(&subject.get_multiplayer()?, &subject.get_tree()));
        root??.get_node_or_null(paths::is_downward(name).then_some(name)?)
    }
}

fn empty_collection(form: Form, types: &[Composite]) -> Option<Variant> {
    let source = match (form, types) {
        (Form::Array, _) => return Some(VarArray::new().to_variant()),
        (Form::Dictionary, _) => return Some(VarDictionary::new().to_variant()),
        (Form::PackedArray, [kind]) => {
            let kind = builtin_type(kind).filter(|&kind| is_packed(kind))?;
            return Some(type_convert(&VarArray::new().to_variant(), kind.ord().into()));
        }
        (Form::TypedArray, _) => "Array([], t[0], t[1], t[2])",
        _ => "Dictionary({}, t[0], t[1], t[2], t[3], t[4], t[5])",
    };
    // The bindings have no constructor for a collection whose type is known only at run time.
    let arguments: VarArray =
        types.iter().map(item_type).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    let mut expression = Expression::new_gd();
    expression.parse_ex(source).input_names(&PackedStringArray::from(["t".into()])).done();
    Some(expression.execute_ex().inputs(&varray![&arguments]).done()).filter(|made| !made.is_nil())
}

fn builtin_type(kind: &Composite) -> Option<VariantType> {
    let Composite::Plain(Value::Int(number)) = kind else { return None };
    (0..VariantType::MAX.ord().into()).contains(number).then(|| VariantType::from_ord(*number as i32))
}

/// The type, the class and the script of a typed collection's items. A packet never causes a script to be loaded.
fn item_type(kind: &Composite) -> Option<[Variant; 3]> {
    let (builtin, class, script) = match kind {
        Composite::Plain(Value::Text(path)) if path.as_str().starts_with("res://") => {
            let script =
                ResourceLoader::singleton().get_cached_ref(path.as_str())?.try_cast::<Script>().ok()?;
            (VariantType::OBJECT, script.get_instance_base_type(), Some(script))
        }
        Composite::Plain(Value::Text(class)) if ClassDb::singleton().class_exists(class.as_str()) => {
            (VariantType::OBJECT, class.as_str().into(), None)
        }
        _ => (builtin_type(kind)?, StringName::default(), None),
    };
    Some([builtin.ord().to_variant(), class.to_variant(), script.to_variant()])
}
