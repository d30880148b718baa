" Of two matches that start at one place, the later wins. So keywords are matches too: before `=`, after `.`
" and as labels they are ordinary names.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,-
syntax sync fromstart

syntax match kcName /\h\k*/
syntax match kcOperator /??\|||\|&&\|[=!<>]=\|\.\.\|[-+*/!<>?:=]/
syntax match kcFunction /\h\k*\ze(/
syntax match kcBlock /\%(\%(^\|[{;,]\)\s*\)\@80<=\h\k*\ze\%(\s*[{"]\|\s\+\h\k*\s*{\)/ nextgroup=kcLabel skipwhite
syntax match kcLabel /\h\k*/ contained
syntax match kcKeyword /\%(let\|for\|in\|if\|else\|import\)\>/
syntax match kcKeyword /\%(template\|use\)\>/ nextgroup=kcTemplate skipwhite
syntax match kcTemplate /\h\k*/ contained
syntax match kcConstant /\%(true\|false\|null\)\>/
syntax match kcField /\h\k*\ze\s*==\@!/
syntax match kcMember /\.\h\k*/
syntax match kcNumber /\d\%([0-9A-Za-z_%]\|[-./][0-9A-Za-z]\)*/

syntax region kcString start=/"/ end=/"\|$/ contains=kcEscape,kcBadEscape,kcDollar,kcInterpolation
syntax region kcLongString start=/"""/ end=/""""\@!/ contains=kcDollar,kcInterpolation
syntax match kcBadEscape /\\./ contained
syntax match kcEscape /\\\%([ntr"\\]\|u\x\{4}\)/ contained
syntax match kcDollar /\$\${/ contained
syntax region kcInterpolation matchgroup=kcDelimiter start=/\${/ end=/}/ contained contains=@kcValue
syntax region kcMap start=/{/ end=/}/ contained transparent contains=@kcValue
syntax cluster kcValue
      \ contains=kcName,kcOperator,kcFunction,kcKeyword,kcConstant,kcField,kcMember,kcNumber,
      \kcString,kcLongString,kcMap

syntax match kcComment /\%(#\|\/\/\).*/ contains=kcWaiver,kcTodo,@Spell
syntax region kcComment start=/\/\*/ end=/\*\// contains=kcWaiver,kcTodo,@Spell
syntax match kcWaiver /kc:ignore\s\+\k\+/ contained
syntax keyword kcTodo TODO FIXME contained

highlight default link kcBadEscape Error
highlight default link kcBlock Type
highlight default link kcComment Comment
highlight default link kcConstant Boolean
highlight default link kcDelimiter Delimiter
highlight default link kcDollar SpecialChar
highlight default link kcEscape SpecialChar
highlight default link kcField Identifier
highlight default link kcFunction Function
highlight default link kcKeyword Keyword
highlight default link kcLabel Tag
highlight default link kcLongString String
highlight default link kcNumber Number
highlight default link kcOperator Operator
highlight default link kcString String
highlight default link kcTemplate Function
highlight default link kcTodo Todo
highlight default link kcWaiver SpecialComment

let b:current_syntax = 'kc'
