//! Keeps `+` from putting a slash into what reads as the joining of texts, such as `path + ".bak"`.

use crate::body::Checker;
use crate::body::values::conversion::Fit;
use crate::messages::Error;
use crate::sources::Origin;
use crate::tree::{Kind, Node};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    /// A Path adds only another Path, or a literal that plainly names something in a folder.
    pub fn refuse_unclear_path_sum(&mut self, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        if right.ty == left.ty || !self.is_library_type(left.ty, "Path") {
            return None;
        }
        let (path, part) = (self.file.text(left.span), self.file.text(right.span));
        // Whoever names a parameter `path` may not know that this makes it a Path.
        let is_typed_by_name = path.rsplit('.').next() == Some("path");
        if let Kind::Text(literal) = right.kind
            && literal.starts_with(|first: char| first == '/' || first.is_alphabetic() && !is_typed_by_name)
        {
            return None;
        }
        self.convert(right, TypeId::TEXT, Fit::Assigned)?;
        let path =
            if path.contains(' ') && !path.ends_with(')') { self.program.keep(format!("({path})")) } else { path };
        Some(self.error(self.tree.span, Error::UnclearPathSum { path, part }))
    }

    pub fn is_library_type(&mut self, ty: TypeId, name: &str) -> bool {
        self.program.file_of(ty).is_some_and(|file| file.source.origin != Origin::Project && file.source.name == name)
    }
}
