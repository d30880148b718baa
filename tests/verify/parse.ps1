# Parses scripts without running them. Reads one a line, in base64, and writes its errors and commands as JSON.
using namespace System.Management.Automation.Language

while ($line = [Console]::In.ReadLine()) {
    $errors = $null
    $script = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($line))
    $tree = [Parser]::ParseInput($script, [ref]$null, [ref]$errors)
    $commands = @($tree.FindAll({ $args[0] -is [CommandAst] }, $true) | ForEach-Object {
        , @($_.CommandElements | ForEach-Object { "$($_.Value ?? $_.Extent.Text)" })
    })
    $messages = @($errors | ForEach-Object Message)
    [Console]::Out.WriteLine((@{ errors = $messages; commands = $commands } | ConvertTo-Json -Compress -Depth 4))
}
