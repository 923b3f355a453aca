use transom_core::text;

/// A `[name]` and its keys, in order.
pub struct Section {
    pub name: String,
    pub line: u32,
    pub keys: Vec<(String, String)>,
}

pub fn sections(bytes: &[u8]) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, text) in (1..).zip(text::decode(bytes).lines()) {
        let text = text.split(';').next().unwrap_or(text).trim();
        if let Some(name) = text.strip_prefix('[') {
            sections.push(Section { name: name.trim_end_matches(']').into(), line, keys: Vec::new() });
        } else if let Some((section, (key, value))) = sections.last_mut().zip(text.split_once('=')) {
            section.keys.push((key.trim().into(), value.trim().into()));
        }
    }
    sections
}

impl Section {
    /// The last value of a key, unless it is empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.keys.iter().rev().find(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    /// As many as the value starts with. One may end in `f`.
    pub fn numbers(&self, key: &str) -> Vec<f32> {
        let words = self.get(key).unwrap_or_default().split_whitespace();
        words
            .map_while(|word| word.trim_end_matches('f').parse().ok().filter(|number: &f32| number.is_finite()))
            .collect()
    }
}
