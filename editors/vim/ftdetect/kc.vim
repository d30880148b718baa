autocmd BufRead,BufNewFile *.kc setfiletype kc
