//! The types that a host may have to deliver. They are learnt before a call, since nothing compiles during one.

use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Origin};
use strict_analysis::types::{Type, TypeId};
use strict_driver::Runner;
use strict_workspace::{Part, library_files};

pub(crate) enum TypeInfo {
    None,
    Number,
    Boolean,
    Character,
    Text,
    Decimal,
    List(TypeId),
    Dictionary(TypeId, TypeId),
    /// With the type of the dictionary that it stores.
    Set(TypeId),
    Tuple(Vec<TypeId>),
    /// `T or None`, without a box around the `T`.
    Optional(TypeId),
    Union(Vec<TypeId>),
    Record(RecordInfo),
    Trait(TraitInfo),
    /// An error, or a type that says nothing about its values.
    Undeliverable,
}

pub(crate) struct RecordInfo {
    pub name: String,
    pub members: Vec<Member>,
    pub has_constraints: bool,
}

pub(crate) struct Member {
    pub name: String,
    pub ty: TypeId,
    pub is_required: bool,
}

pub(crate) struct TraitInfo {
    /// The title and the result of each.
    pub methods: Vec<(String, TypeId)>,
    /// The type that stands for an implementation in Rust.
    pub hosted: TypeId,
    pub records: Vec<TypeId>,
}

#[derive(Default)]
pub(crate) struct Schema {
    /// By `TypeId`, each with the type as source text.
    infos: Vec<Option<(TypeInfo, String)>>,
    hosted: Vec<TypeId>,
}

impl Schema {
    #[inline]
    pub fn info(&self, ty: TypeId) -> &TypeInfo {
        &self.entry(ty).0
    }

    pub fn name(&self, ty: TypeId) -> &str {
        &self.entry(ty).1
    }

    #[inline]
    fn entry(&self, ty: TypeId) -> &(TypeInfo, String) {
        self.infos[ty.0 as usize].as_ref().expect("a type is learnt before a value of it is delivered")
    }

    #[inline]
    pub fn is_hosted(&self, ty: TypeId) -> bool {
        self.hosted.contains(&ty)
    }

    /// Learns the types and all that their values can hold, and loads the code that delivering them needs.
    pub fn learn<'a>(
        &mut self,
        types: impl Iterator<Item = TypeId>,
        project: &Part,
        runner: &mut Runner<'a>,
    ) -> Result<(), Vec<Problem<'a>>> {
        let (mut pending, mut learnt) = (Vec::from_iter(types.chain([TypeId::ANY, TypeId::NUMBER])), Vec::new());
        while let Some(ty) = pending.pop() {
            let position = ty.0 as usize;
            self.infos.resize_with(self.infos.len().max(position + 1), || None);
            if self.infos[position].is_some() {
                continue;
            }
            // A type that is known must have known parts.
            let info =
                info(ty, project, runner).inspect_err(|_| learnt.iter().for_each(|&at| self.infos[at] = None))?;
            match &info {
                TypeInfo::List(part) | TypeInfo::Set(part) | TypeInfo::Optional(part) => pending.push(*part),
                TypeInfo::Dictionary(key, mapped) => pending.extend([key, mapped]),
                TypeInfo::Tuple(parts) | TypeInfo::Union(parts) => pending.extend(parts),
                TypeInfo::Record(record) => pending.extend(record.members.iter().map(|member| member.ty)),
                TypeInfo::Trait(TraitInfo { methods, hosted, records }) => {
                    pending.extend(methods.iter().map(|(_, result)| result).chain(records));
                    self.hosted.push(*hosted);
                }
                _ => {}
            }
            self.infos[position] = Some((info, runner.program().types().name(ty)));
            learnt.push(position);
        }
        let learnt = learnt.into_iter().map(|position| TypeId(position as u32));
        runner.define_shapes_of(learnt.chain(self.hosted.iter().copied()));
        Ok(())
    }
}

fn info<'a>(ty: TypeId, project: &Part, runner: &mut Runner<'a>) -> Result<TypeInfo, Vec<Problem<'a>>> {
    let types = runner.program().types();
    Ok(match types.get(ty) {
        Type::Nothing => TypeInfo::None,
        Type::Number => TypeInfo::Number,
        Type::Boolean => TypeInfo::Boolean,
        Type::Character => TypeInfo::Character,
        Type::Text => TypeInfo::Text,
        Type::Decimal => TypeInfo::Decimal,
        Type::List(element) => TypeInfo::List(element),
        Type::Dictionary(key, mapped) => TypeInfo::Dictionary(key, mapped),
        Type::Tuple(parts) => TypeInfo::Tuple(parts.into()),
        Type::Union(parts) => {
            types.unboxed_optional(ty).map_or_else(|| TypeInfo::Union(parts.into()), TypeInfo::Optional)
        }
        Type::Record(..) if types.layout(ty).is_set => TypeInfo::Set(types.layout(ty).fields[0].ty),
        Type::Record(..) => TypeInfo::Record(record_info(ty, runner)?),
        Type::Trait(file) => TypeInfo::Trait(trait_info(ty, file, project, runner)?),
        Type::Unknown | Type::Method(..) | Type::Never | Type::Error | Type::Any => TypeInfo::Undeliverable,
    })
}

fn record_info<'a>(ty: TypeId, runner: &mut Runner<'a>) -> Result<RecordInfo, Vec<Problem<'a>>> {
    let record = runner.program().hosted_record(ty);
    runner.load_or_explain(record.builder)?;
    let types = runner.program().types();
    let members = types.layout(ty).fields.iter();
    let members = members.map(|field| Member { name: field.name.into(), ty: field.ty, is_required: field.required });
    Ok(RecordInfo {
        name: types.declared_name(ty).into(),
        members: members.collect(),
        has_constraints: record.has_constraints,
    })
}

fn trait_info<'a>(
    ty: TypeId,
    file: FileId,
    project: &Part,
    runner: &mut Runner<'a>,
) -> Result<TraitInfo, Vec<Problem<'a>>> {
    let hosted = runner.program().hosted_trait(ty);
    // The library sees only its own traits.
    let library = library_files().filter(|_| project.files.origin(file) != Origin::Project);
    let candidates = project.covered.iter().copied().chain(library);
    let records: Vec<_> = candidates.filter_map(|file| runner.program().implementation_in(file, ty)).collect();
    for &implementation in records.iter().chain([&hosted.implementation]) {
        let dispatch = runner.program().hosted_dispatch(implementation, ty);
        runner.load_or_explain(dispatch)?;
    }
    let methods = hosted.methods.into_iter().map(|(title, result)| (title.into(), result)).collect();
    Ok(TraitInfo { methods, hosted: hosted.implementation, records })
}
