//! Why a step ran: the differences between its inputs now and at the last build.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// One difference. An absent value is null.
pub struct Change {
    path: Vec<String>,
    old: Value,
    new: Value,
}

impl Change {
    /// The fields, keys and list places that lead to it.
    pub fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    pub fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (Value::Null, _) => "was added",
            (_, Value::Null) => "was removed",
            _ => "changed",
        }
    }
}

/// Describes a change to a setting, whose field has the name of its key in the manifest.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path.last().map_or("a setting", String::as_str), self.verb())?;
        let is_plain = |value: &Value| value.is_number() || value.is_boolean() || value.is_string();
        if is_plain(&self.old) && is_plain(&self.new) {
            write!(f, " from {} to {}", self.old, self.new)?;
        }
        Ok(())
    }
}

pub fn changes<T: Serialize>(old: &T, new: &T) -> Vec<Change> {
    // By way of text, so that an f32 such as 0.3 is not widened to 0.30000001192092896.
    let value = |inputs| {
        serde_json::to_vec(inputs)
            .and_then(|text| serde_json::from_slice(&text))
            .unwrap_or_default()
    };
    let mut changes = Vec::new();
    compare(&value(old), &value(new), &mut Vec::new(), &mut changes);
    changes
}

fn compare(old: &Value, new: &Value, path: &mut Vec<String>, changes: &mut Vec<Change>) {
    let parts: Vec<(String, &Value, &Value)> = match (old, new) {
        _ if old == new => return,
        (Value::Object(a), Value::Object(b)) => {
            let keys: BTreeSet<_> = a.keys().chain(b.keys()).collect();
            keys.into_iter().map(|key| (key.clone(), &old[key], &new[key])).collect()
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            (0..a.len()).map(|place| (place.to_string(), &a[place], &b[place])).collect()
        }
        _ => {
            return changes.push(Change { path: path.clone(), old: old.clone(), new: new.clone() });
        }
    };
    for (name, old, new) in parts {
        path.push(name);
        compare(old, new, path, changes);
        path.pop();
    }
}

/// Joins the first few different reasons into one line.
pub fn summary(mut reasons: Vec<String>) -> String {
    const MAX_SHOWN: usize = 6;
    let mut seen = BTreeSet::new();
    reasons.retain(|reason| seen.insert(reason.clone()));
    if reasons.len() > MAX_SHOWN {
        let more = reasons.drain(MAX_SHOWN..).count();
        reasons.push(format!("and {more} more"));
    }
    reasons.join(", ")
}
