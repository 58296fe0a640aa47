//! Comments for a listing of machine code. They ride on Cranelift's debug tags, which it prints in their places.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{DebugTag, InstBuilder};

use super::Translator;

impl Translator<'_> {
    /// Quotes the source lines of the graph's block. Cranelift reorders the code within a block, so no line can be
    /// tied to an instruction.
    pub fn comment_on_block(&mut self) {
        if self.comments.is_none() {
            return;
        }
        let block = &self.graph[self.block];
        let mut lines = Vec::new();
        for value in block.nodes.iter().copied().chain(self.graph.call_result(&block.exit)) {
            lines.extend(self.module.source_line(self.graph, value).filter(|line| !lines.contains(line)));
        }
        if !lines.is_empty() {
            self.ins().sequence_point();
            self.tag_last_instruction(lines.join("\n  "));
        }
    }

    /// Names the callee of the call that has just been written.
    pub fn comment_on_call(&mut self, callee: impl FnOnce() -> String) {
        if self.comments.is_some() {
            self.tag_last_instruction(format!("; {}", callee()));
        }
    }

    fn tag_last_instruction(&mut self, comment: String) {
        let last = self.cursor.current_block().and_then(|block| self.cursor.func.layout.last_inst(block));
        if let (Some(comments), Some(last)) = (&mut self.comments, last) {
            self.cursor.func.debug_tags.set(last, [DebugTag::User(comments.len() as u32)]);
            comments.push(comment);
        }
    }
}
