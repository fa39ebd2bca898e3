package verbatim

import (
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

// Attributes names those of a type on which Mark counts: opaque text, and never a name or a secret.
type Attributes []string

// Strip returns the texts that an object's arguments stand for. The result may be o itself.
func (a Attributes) Strip(o object.Object) object.Object {
	stripped, _ := o.MapStrings(Strip, a...)
	return stripped
}

// Escape returns arguments that stand for an object's texts. The result may be o itself.
func (a Attributes) Escape(o object.Object) object.Object {
	escaped, _ := o.MapStrings(Escape, a...)
	return escaped
}

// AsGenerated returns what generated configuration makes of the attributes, and whether that differs or would not load.
func AsGenerated(o object.Object, names ...string) (generated object.Object, differs, loads bool) {
	loads = true
	generated, differs = o.MapStrings(func(argument string) string {
		text, ok := Generated(argument)
		loads = loads && ok
		return text
	}, names...)
	return generated, differs, loads
}

// Protect marks each text of an attribute that generated configuration would not keep as it is.
func Protect(o object.Object, name string) object.Object {
	protected, _ := o.MapStrings(func(argument string) string {
		if generated, loads := Generated(argument); generated != argument || !loads {
			return Mark + argument
		}
		return argument
	}, name)
	return protected
}

// NoteImport is for an import, whose state must hold the server's text and so cannot be marked.
func NoteImport(saved *private.State, state object.Object) {
	for name := range state {
		if _, differs, _ := AsGenerated(state, name); differs {
			saved.ImportedJSON[name] = state.Digest(name)
		}
	}
}

// KeepStoredText edits planned to leave the server's text alone where the configuration only marks it,
// or has the generated form of the text that was imported.
func (a Attributes) KeepStoredText(saved *private.State, prior, planned object.Object) {
	priorTexts, plannedTexts := a.Strip(prior), a.Strip(planned)
	for _, name := range a {
		if priorTexts.Same(plannedTexts, name) {
			planned[name] = prior[name]
		}
	}
	for name, digest := range saved.ImportedJSON {
		if generated, _, _ := AsGenerated(prior, name); digest == prior.Digest(name) && generated.Same(planned, name) {
			planned[name] = prior[name]
		}
	}
}
