//! The stable names of all diagnostics.

macro_rules! rules {
    (errors { $($error:ident)* } style { $($style:ident)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($error,)*
            $($style,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$error,)* $(Rule::$style,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$error => stringify!($error),)*
                    $(Rule::$style => stringify!($style),)*
                }
            }

            /// Whether the rule is about style, and so never stops a test or a run.
            pub fn is_style(self) -> bool {
                matches!(self, $(Rule::$style)|*)
            }
        }
    };
}

rules! {
    errors {
        ParsingFailed
        InvalidIndentation
        InvalidEncoding
        InvalidTypeName
        FileUnreadable
        FileUnwritable
        MembersMustComeBeforeMethods
        CannotUseKeywordsAsName
        NameAlreadyDeclared
        TypeNotFound
        AmbiguousType
        NameNotFound
        MethodNotFound
        TypeMismatch
        ReturnTypeMismatch
        NotIterable
        ArgumentMissing
        TooManyArguments
        TraitNotImplemented
        ConstantUsesItself
        TypeContainsItself
        AssignmentNeedsMutableVariable
        MutatingCallNeedsMutableVariable
        ParameterMustNotBeMutableReturnTheChangedValue
        ResultMustBeUsed
        ElseBranchMissing
        MethodMustHaveTest
        ImplementationNotFound
        TestBelowCode
        TestOrCodeIsUnclear
        TestCannotFail
        MeaningIsUnclear
        UnknownRule
        LimitExceeded
        AssignedNameIsNeverRead
        ResultTypeMustBeDeclared
        PrimitiveMismatch
    }
    style {
        SourceMustBeFormatted
        CharacterCountMustBeWithinLimit
        MethodLengthMustBeWithinLimit
        NestingMoreThanFiveLevelsIsNotAllowed
        MethodCountMustNotExceedLimit
        MemberCountShouldNotExceedLimit
        UnusedMemberMustBeRemoved
        UnusedMethodVariableMustBeRemoved
        UnusedMethodParameterMustBeRemoved
        VariableDeclaredAsMutableButValueNeverChanged
        UseConstantHere
        VariableHidesMemberUseDifferentName
        ParameterHidesMemberUseDifferentName
        AmbiguousName
        MemberIsPrivate
        IsTrueIsNotNeeded
        TypeIsImpliedByName
        TestMustCallItsOwnMethod
        InputOutputMustBeSlow
        PowerNeedsBrackets
        ConditionalBranchesMustDiffer
        UnreachableCode
        MethodCallsItselfForEver
        MethodAlreadyExists
    }
}

impl Rule {
    pub fn named(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}
