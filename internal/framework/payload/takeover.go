package payload

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Provenance is the private state that says whose value a key has. Released versions left it empty.
type Provenance struct {
	Origin string `json:"origin,omitempty"`
}

const (
	// written is a value that the provider has sent.
	written = "written"
	// inherited is one that came with an import, a move or an adoption.
	inherited = "inherited"
	// spared is an inherited one whose adoption is under way and ignores drift. An adoption has no prior state to show that.
	spared = "spared"
)

// NoteRead is for Flatten. first says that no read has filled the model yet.
// The value is then another's, unless NoteWritten came before.
func (m *Model) NoteRead(first bool) {
	switch {
	case m.Get().Origin != "":
	case !first:
		m.NoteWritten() // The state is a released version's.
	case m.IgnoreDrift.ValueBool():
		m.Set(Provenance{Origin: spared})
	default:
		m.Set(Provenance{Origin: inherited})
	}
}

// NoteWritten is for Create, before it writes.
func (m *Model) NoteWritten() { m.Set(Provenance{Origin: written}) }

// IsInherited reports whether the key was taken over, and the provider has not sent its value since.
func (m Model) IsInherited() bool { return m.Get().Origin == inherited || m.Get().Origin == spared }

// Update calls write, and tells it whether it must send the value.
func (m *Model) Update(prior Model, write func(due bool) error) error {
	due := m.isDue(prior)
	switch err := write(due); {
	case err != nil:
		return err
	case !due && m.IsInherited():
		m.Set(Provenance{Origin: inherited})
	default:
		m.NoteWritten()
	}
	return nil
}

func (m Model) isDue(prior Model) bool {
	switch {
	case m.spares(prior):
		return false
	case !m.ValueVersion.IsNull():
		// Leaving an imported value_base64 behind is no reason to send a write-only value.
		return !m.Value.Equal(prior.Value)
	case m.IgnoreDrift.ValueBool():
		return m.isSet() && (!m.Value.Equal(prior.Value) || !m.ValueBase64.Equal(prior.ValueBase64))
	}
	return true
}

// spares reports whether this is the update that begins to ignore the drift of an inherited value.
func (m Model) spares(prior Model) bool {
	return m.IgnoreDrift.ValueBool() && (m.Get().Origin == spared || m.IsInherited() && !prior.IgnoreDrift.ValueBool())
}

func (m Model) isSet() bool { return !m.Value.IsNull() || !m.ValueBase64.IsNull() }

// Takeover is a planned update of a key whose value IsInherited.
type Takeover struct {
	Service names.Service
	// Attribute is the name of the text form.
	Attribute      string
	Prior, Planned Model
	Adopting       bool
	// Present is the value that Key has on the server.
	Key, Present string
}

// Check refuses to empty the key where the configuration has no value, and so has not asked for that.
// It also tells what the plan does not show: that an adoption overwrites, or that a change is only recorded.
func (t Takeover) Check(ctx context.Context) error {
	m, heading := t.Planned, t.Service.Display+" "+names.Sentence(t.Attribute)
	if !convert.Known(m.Value, m.ValueBase64, m.IgnoreDrift) || t.Present == m.Expand() {
		return nil
	}
	switch due := m.isDue(t.Prior); {
	case m.spares(t.Prior):
		report.Warn(ctx, heading+" Is Left Alone", "%[1]q keeps the %[2]s that it has, because of ignore_%[2]s_drift. "+
			"The apply only records the configured one.", t.Key, t.Attribute)
	case !due || t.Present == "":
	case !m.isSet():
		cause := "this change"
		if t.Adopting {
			cause = "adopting it"
		}
		return client.Errorf(nil, "it is not empty and no %s is configured, so %s would empty it", t.Attribute, cause).
			WithRemedy(`Configure the %[1]s that it is to have. To leave it as it is, set ignore_%[1]s_drift = true. `+
				`To empty it, set %[1]s = "".`, t.Attribute)
	case t.Adopting:
		report.Warn(ctx, heading+" Will Be Overwritten", "Adopting %q replaces the %s that it has.", t.Key, t.Attribute)
	}
	return nil
}
