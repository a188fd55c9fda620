// A build script's kind of work: parse a log, group it, and write JSON and XML.
import groovy.json.JsonOutput
import groovy.xml.MarkupBuilder

final edition = 'edition-00000'

class Change {
    String kind, scope, text
}

def log = '''\
fix(parser): accept a byte order mark
feat(cli): add --quiet
fix(cli): keep the exit status
docs(readme): say how to install
feat(parser): read comments'''

def changes = log.readLines().collect { line ->
    def (_, kind, scope, text) = (line =~ /(\w+)\((\w+)\): (.*)/)[0]
    new Change(kind: kind, scope: scope, text: text.capitalize())
}
def byKind = changes.groupBy { it.kind }.sort()
println JsonOutput.toJson(byKind.collectEntries { kind, list -> [kind, list*.scope.unique().sort()] })

def page = new StringWriter()
new MarkupBuilder(page).notes {
    byKind.each { kind, list -> section(kind: kind) { list.each { item("${it.scope}: ${it.text}") } } }
}
println page
