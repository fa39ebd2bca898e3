package s3

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

type bucketResourceModel struct {
	Name         types.String `tfsdk:"name"`
	Versioning   types.Bool   `tfsdk:"versioning"`
	ObjectLock   types.Bool   `tfsdk:"object_lock"`
	Encryption   types.String `tfsdk:"encryption"`
	KMSKeyID     types.String `tfsdk:"kms_key_id"`
	Tags         types.Map    `tfsdk:"tags"`
	ForceDestroy types.Bool   `tfsdk:"force_destroy"`
	Retention    types.Object `tfsdk:"default_retention"`

	private.Notes[bucketNotes] `tfsdk:"-"`
}

type retentionModel struct {
	Mode  semantic.Keyword `tfsdk:"mode"`
	Days  types.Int64      `tfsdk:"days"`
	Years types.Int64      `tfsdk:"years"`
}

type bucketNotes struct {
	// Managed says that state shows which settings are declared. Until then, as for an import, all are read.
	Managed bool `json:"managed,omitempty"`
	// Moved has the next refresh take in all settings, as an import does.
	Moved bool `json:"moved,omitempty"`
}

func (m *bucketResourceModel) declared() s3.Parts {
	return s3.Parts{
		Versioning: !m.Versioning.IsNull(),
		Lock:       !m.ObjectLock.IsNull(),
		Encryption: !m.Encryption.IsNull(),
		Tags:       !m.Tags.IsNull(),
	}
}

func (m *bucketResourceModel) lock(ctx context.Context) (s3.Lock, error) {
	lock := s3.Lock{Enabled: m.ObjectLock.ValueBool()}
	retention, err := convert.Object[retentionModel](ctx, m.Retention)
	if retention != nil {
		lock.Mode = strings.ToUpper(retention.Mode.ValueString())
		lock.Days, lock.Years = retention.Days.ValueInt64(), retention.Years.ValueInt64()
	}
	return lock, err
}

func (m *bucketResourceModel) encryption() s3.Encryption {
	if m.Encryption.ValueString() == noEncryption {
		return s3.Encryption{}
	}
	return s3.Encryption{Algorithm: m.Encryption.ValueString(), KeyID: m.KMSKeyID.ValueString()}
}

func flattenBucket(ctx context.Context, found bucket, m *bucketResourceModel) error {
	parts := m.declared()
	if m.Notes.Get().Moved {
		parts = found.Known
	}
	m.Notes.Set(bucketNotes{Managed: true})
	m.Name = types.StringValue(found.name)
	return m.flatten(ctx, found.Settings, parts)
}

func importBucket(found bucket, m *bucketResourceModel) {
	_ = m.flatten(context.Background(), found.Settings, found.Known) // It fails only if the model and the schema differ.
}

func (m *bucketResourceModel) flatten(ctx context.Context, settings s3.Settings, parts s3.Parts) error {
	if parts.Versioning {
		m.Versioning = types.BoolValue(settings.Versioning)
	}
	if parts.Encryption {
		m.Encryption = types.StringValue(cmp.Or(settings.Encryption.Algorithm, noEncryption))
		m.KMSKeyID = convert.StringOrNull(settings.Encryption.KeyID)
	}
	if parts.Tags {
		m.Tags = convert.OptionalMap(m.Tags, settings.Tags)
	}
	if !parts.Lock {
		return nil
	}
	m.ObjectLock = types.BoolValue(settings.Lock.Enabled)
	var retention *retentionModel
	if lock := settings.Lock; lock.Mode != "" {
		retention = &retentionModel{
			Mode:  semantic.NewKeyword(strings.ToLower(lock.Mode)),
			Days:  optionalCount(lock.Days),
			Years: optionalCount(lock.Years),
		}
	}
	return convert.SetObject(ctx, &m.Retention, retention)
}

func isFalse(flag types.Bool) bool { return flag.Equal(types.BoolValue(false)) }
