//! Plain data as attributes, by way of serde: a struct is a dictionary, and a true flag in it is a bare name.

use super::attributes::{expected, utf8};
use super::ffi::{Attribute, Builder, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn write<'c, T: Serialize + DeserializeOwned + PartialEq>(
    builder: Builder<'c>,
    data: &T,
) -> Attribute<'c> {
    let full = tree(data);
    let mut brief = full.clone();
    drop_empty_fields(&mut brief);
    // An empty field may be required, or have a default that is not empty; then all are kept.
    let is_enough = T::deserialize(&brief).is_ok_and(|again| again == *data);
    to_attribute(builder, if is_enough { &brief } else { &full })
}

pub fn read<T: Serialize + DeserializeOwned>(attribute: Attribute<'_>) -> Result<T, String> {
    let given = from_attribute(attribute)?;
    let data = T::deserialize(&given).map_err(|error| error.to_string())?;
    match ignored_field(&given, &tree(&data)) {
        Some(name) => Err(format!("unknown field `{name}`")),
        None => Ok(data),
    }
}

fn tree(data: &impl Serialize) -> Value {
    serde_json::to_value(data).expect("the IR's maps have strings as keys")
}

fn drop_empty_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fields),
        Value::Object(fields) => fields.retain(|_, field| {
            drop_empty_fields(field);
            !(field.is_null()
                || *field == false
                || *field == ""
                || field.as_array().is_some_and(Vec::is_empty))
        }),
        _ => {}
    }
}

/// A field that was given but not understood, such as a misspelt one.
fn ignored_field<'a>(given: &'a Value, understood: &Value) -> Option<&'a str> {
    match given {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, item)| ignored_field(item, understood.get(at)?))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| match understood.get(name) {
            Some(inner) => ignored_field(field, inner),
            None => Some(name),
        }),
        _ => None,
    }
}

fn to_attribute<'c>(builder: Builder<'c>, value: &Value) -> Attribute<'c> {
    builder.attribute(match value {
        Value::Null => Shape::Unit,
        Value::Bool(flag) => Shape::Bool(*flag),
        Value::Number(number) => (number.as_i64().map(Shape::Int))
            .or_else(|| number.as_u64().map(Shape::Unsigned))
            .unwrap_or_else(|| Shape::Float(number.as_f64().unwrap_or(f64::NAN))),
        Value::String(text) => Shape::String(text.as_bytes()),
        Value::Array(items) => Shape::Array(items.iter().map(|item| to_attribute(builder, item)).collect()),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(_, field)| !field.is_null()).map(|(name, field)| {
                let field = if *field == true { &Value::Null } else { field };
                (name.as_str(), to_attribute(builder, field))
            });
            Shape::Dictionary(fields.collect())
        }
    })
}

fn from_attribute(attribute: Attribute<'_>) -> Result<Value, String> {
    Ok(match attribute.shape() {
        Shape::Unit => Value::Null,
        Shape::Bool(flag) => flag.into(),
        Shape::Int(number) => number.into(),
        Shape::Unsigned(number) => number.into(),
        Shape::Float(number) => number.into(),
        Shape::String(text) => utf8(text)?.into(),
        Shape::Symbol(name) => name.into(),
        Shape::Array(items) => items.into_iter().map(from_attribute).collect::<Result<_, _>>()?,
        Shape::Dictionary(fields) => {
            let field = |(name, field)| {
                from_attribute(field).map(|field| (name, if field.is_null() { true.into() } else { field }))
            };
            fields.into_iter().map(field).collect::<Result<_, _>>()?
        }
        Shape::Numbers(_) | Shape::Type(_) | Shape::Location(_) => {
            return Err(expected("plain data", attribute));
        }
    })
}
