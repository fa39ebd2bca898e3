package shortcut

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/framework/identity"
)

// reply is what the responses have in common.
type reply struct {
	state    *tfprotov6.DynamicValue
	identity *tfprotov6.ResourceIdentityData
	private  []byte
	// remarks counts the diagnostics, and the attributes that cause a replacement.
	remarks int
}

// compare returns an error for a short reply that differs from the Framework's.
func compare(key identity.Key, short, long reply) []*tfprotov6.Diagnostic {
	var part string
	switch {
	case short.remarks != long.remarks:
		part = "diagnostics"
	case !key.Schema.Decode(short.state).Equal(key.Schema.Decode(long.state)):
		part = "state"
	case !key.Decode(short.identity).Equal(key.Decode(long.identity)):
		part = "identity"
	case !bytes.Equal(short.private, long.private):
		part = "private state"
	default:
		return nil
	}
	return []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  "Shortcut Differs from the Plugin Framework",
		Detail:   fmt.Sprintf("The two replies differ in their %s.", part),
	}}
}
