//! Bounds the work that a shader does for one vertex or pixel, since nothing can interrupt a GPU.

use naga::{Block, Module, Statement};

use super::is_in_word;
use crate::ReadError;

/// Of all loops together, nested ones and those in called functions too.
const MAX_ITERATIONS: u32 = 1024;
/// Loops with long bodies get fewer iterations, so as to stay within this.
const MAX_OPERATIONS_RUN: u32 = 512 * MAX_ITERATIONS;
/// With every call written out, as drivers compile it.
const MAX_OPERATIONS_INLINED: u32 = 20_000;
const MAX_VALUE_BYTES: u32 = 16 << 10;

/// Counts operations, with calls inlined and each loop's body once.
#[derive(Default)]
struct Counter {
    /// Those so far. A function comes after all that it calls.
    functions: Vec<u32>,
    longest_loop: u32,
}

impl Counter {
    fn block(&mut self, block: &Block) -> u32 {
        block.iter().map(|statement| self.statement(statement)).fold(1, u32::saturating_add)
    }

    fn statement(&mut self, statement: &Statement) -> u32 {
        match statement {
            Statement::Emit(expressions) => expressions.index_range().len() as u32,
            Statement::Block(block) => self.block(block),
            Statement::If { accept, reject, .. } => self.block(accept).saturating_add(self.block(reject)),
            Statement::Switch { cases, .. } => {
                cases.iter().map(|case| self.block(&case.body)).fold(1, u32::saturating_add)
            }
            Statement::Loop { body, continuing, .. } => {
                let count = self.block(body).saturating_add(self.block(continuing));
                self.longest_loop = self.longest_loop.max(count);
                count
            }
            Statement::Call { function, .. } => self.functions[function.index()],
            _ => 1,
        }
    }
}

/// How many iterations the loops of a valid module may run between them. None if it has no loop.
pub(super) fn iterations_allowed(module: &Module) -> Result<Option<u32>, ReadError> {
    let mut sizes = module.types.iter().map(|(_, kind)| kind.inner.try_size(module.to_ctx()));
    if sizes.any(|size| size.is_none_or(|size| size > MAX_VALUE_BYTES)) {
        return Err(ReadError::new("an array or a struct is larger than the limit of 16 KiB"));
    }
    let mut counter = Counter::default();
    for (_, function) in module.functions.iter() {
        let count = counter.block(&function.body);
        if count > MAX_OPERATIONS_INLINED {
            let name = function.name.as_deref().unwrap_or_default();
            return Err(ReadError::new(format!(
                "fn {name}, with all that it calls, is longer than the limit of {MAX_OPERATIONS_INLINED} operations"
            )));
        }
        counter.functions.push(count);
    }
    Ok(MAX_OPERATIONS_RUN.checked_div(counter.longest_loop).map(|iterations| iterations.min(MAX_ITERATIONS)))
}

/// Makes each loop of some code without comments stop once the iterations are spent, which `has_overrun` then tells.
pub(super) fn with_bounded_loops(code: &str, iterations: u32) -> String {
    let (mut bounded, mut is_in_header) = (String::new(), false);
    for piece in code.split_inclusive(|letter: char| !is_in_word(letter)) {
        is_in_header |= ["for", "while", "loop"].contains(&piece.trim_end_matches(|letter: char| !is_in_word(letter)));
        bounded += piece;
        // No expression holds a brace, so the first one opens the body.
        if piece.ends_with('{') && std::mem::take(&mut is_in_header) {
            bounded += " if count_iteration() { break; } ";
        }
    }
    format!(
        "{bounded}
var<private> iterations_begun: u32;
fn has_overrun() -> bool {{ return iterations_begun > {iterations}u; }}
fn count_iteration() -> bool {{ iterations_begun++; return has_overrun(); }}
"
    )
}
