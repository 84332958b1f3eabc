package assets

import _ "embed"

// Report is the html/template of the page that `boxfall record` writes.
//
//go:embed report.html
var Report string
