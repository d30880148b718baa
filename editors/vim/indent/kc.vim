if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=KcIndent(v:lnum) indentkeys=0},0],0),!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

if exists('*KcIndent')
  finish
endif

function s:Within(line, column, groups) abort
  return match(map(synstack(a:line, a:column), 'synIDattr(v:val, "name")'), a:groups) >= 0
endfunction

function s:InText(line, column) abort
  return s:Within(a:line, a:column, 'String\|Comment')
endfunction

" Whether the line starts in a string or a comment that an earlier line opened.
function s:StartsInText(line) abort
  if a:line == 1 || !s:InText(a:line, 1)
    return 0
  endif
  let above = a:line - 1
  return getline(a:line) !~# '^\%("\|#\|//\|/\*\)' || s:Within(above, col([above, '$']), 'kcLongString')
endfunction

function s:EndsInOperator(line) abort
  let text = getline(a:line)
  let column = len(text)
  while column > 0 && (text[column - 1] =~# '\s' || s:Within(a:line, column, 'kcComment'))
    let column -= 1
  endwhile
  return column > 0 && text[column - 1] =~# '[-+*/<>?:=&|]' && !s:InText(a:line, column)
endfunction

" As `kc fmt` has it: one level in from the line of the enclosing bracket, and one more after an operator.
function KcIndent(line) abort
  if s:StartsInText(a:line)
    return -1
  endif
  call cursor(a:line, 1)
  let opener = searchpair('[[({]', '', '[])}]', 'bnW', 's:InText(line("."), col("."))')
  let indent = opener > 0 ? indent(opener) : -shiftwidth()
  if getline(a:line) =~# '^\s*[])}]'
    return max([indent, 0])
  endif
  return indent + shiftwidth() * (1 + s:EndsInOperator(prevnonblank(a:line - 1)))
endfunction
