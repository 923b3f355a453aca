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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_value_of_a_key_counts_in_any_case_unless_it_is_empty() {
        let all = sections(b"stray = 0\n[lamp]\nname = a\nNAME = b ; why\nmodel = c\nmodel =\n[door]");
        let headings = Vec::from_iter(all.iter().map(|section| (section.name.as_str(), section.line)));
        assert_eq!(headings, [("lamp", 2), ("door", 7)]);
        assert_eq!(["Name", "model", "stray"].map(|key| all[0].get(key)), [Some("b"), None, None]);
    }

    #[test]
    fn numbers_may_end_in_f_and_stop_at_the_first_word_that_is_not_a_finite_one() {
        let all = sections(b"[lamp]\norigin = 1.5f -2 up 3\nrange = 4 1e99 5");
        assert_eq!(all[0].numbers("origin"), [1.5, -2.0]);
        assert_eq!(all[0].numbers("range"), [4.0]);
    }
}
