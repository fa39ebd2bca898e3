package s3

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/payload"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_s3_object")
func newObjectResource() framework.Type[*s3.Client] {
	var r objectResource
	return framework.Resource[*s3.Client, objectResourceModel, s3.Object]{
		Schema:    r.schema(),
		Key:       []string{attrBucket, attrKey},
		Secrets:   r.secrets(),
		Opaque:    []string{attrContent},
		Exposed:   []string{"content_wo_version", "ignore_content_drift"},
		LivesOn:   func(m *objectResourceModel) []hold.Path { return inBucket(m.Bucket) },
		Validate:  r.validate,
		Find:      r.find,
		Flatten:   flattenObject,
		Contents:  r.contents,
		Container: func(m *objectResourceModel) string { return m.Bucket.ValueString() },
		Check:     r.check,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      listObjects,
		ListFilters: []framework.ListFilter{
			bucketFilter(), {Name: attrPrefix, Description: "Lists only those whose key starts with this."},
		},
		NotExported: "a bucket's objects are an application's data",
	}
}

type objectResource struct{}

func (objectResource) schema() schema.Schema {
	header := attribute.Check(s3.CheckHeaderValue)
	// It has no default, because SeaweedFS replaces the generic type with a guess.
	contentType := attribute.LeftToServer(attribute.OptionalString("The `Content-Type` that it is served with. "+
		"Unset, it is left as it is, and a new object gets `application/octet-stream` or the server's guess.", header))
	contentType.PlanModifiers = []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	metadata := attribute.StringMap("The `x-amz-meta-` headers, by the rest of their names, which are in lower case. "+
		"The values are ASCII.", attribute.Check(s3.CheckMetadataName))
	metadata.Validators = append(metadata.Validators, mapvalidator.ValueStringsAre(header))
	return schema.Schema{
		MarkdownDescription: "One small object, of up to " + maxContentText + ", such as a configuration file.\n\n" +
			"Destroying it deletes the key. A versioned bucket keeps its versions, which then count as the bucket's data. " +
			"Without versioning, content that the provider did not write is not deleted without `force_destroy`. " +
			"The provider knows its own by the metadata `" + s3.MarkName + "`, which `metadata` leaves out.\n\n" +
			"An import reads the content into state, a secret one too; use `adopt_existing` with `content_wo` for those. " +
			"It fills in `content_base64` for binary data. " +
			"After an import or an adoption the configured content overwrites the present one, and having none is refused. " +
			"With `ignore_content_drift` the object keeps its content instead.",
		Attributes: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket that holds it."),
			attrKey:    keyAttribute(),
			attrContentBase64: attribute.OptionalString("The content in base64, for bytes that are not text.",
				attribute.Check(convert.CheckBase64)),
			"content_type":        contentType,
			"cache_control":       attribute.OptionalString("The `Cache-Control` that it is served with.", header),
			"content_encoding":    attribute.OptionalString("The `Content-Encoding` that the content already has.", header),
			"content_disposition": attribute.OptionalString("The `Content-Disposition` that it is served with.", header),
			"content_language":    attribute.OptionalString("The `Content-Language` that it is served with.", header),
			"metadata":            metadata,
			attrTags:              tagsAttribute("All of the object's tags.", s3.MaxObjectTags),
			attrETag: attribute.ComputedString("The server's tag for the content. It is null with `content_wo`, " +
				"because it is usually the content's MD5."),
			attrVersionID: attribute.ComputedString("The current version, or null in a bucket without versioning."),
		},
	}
}

func (objectResource) secrets() secret.Set[s3.Object] {
	return secret.Set[s3.Object]{{
		Name:        attrContent,
		Description: "The content as text. With no form of it set, the object is empty.",
		Public:      true,
		Changes:     []string{attrETag, attrVersionID},
		Stored: func(found s3.Object) secret.Stored {
			if found.TooLarge() {
				return secret.Stored{Hash: found.ETag}
			}
			return secret.Stored{Hash: string(found.Content)}
		},
	}}
}

func (objectResource) validate(_ context.Context, m *objectResourceModel) error {
	if convert.Known(m.Value, m.ValueBase64) && !m.Value.IsNull() && !m.ValueBase64.IsNull() {
		return report.AttributeErrorf(attrContentBase64, "content_base64 cannot go with content or content_wo")
	}
	if size := len(m.payload().Expand()); size > s3.MaxContent {
		return fmt.Errorf("the content has %d bytes, which is more than %s", size, maxContentText)
	}
	return nil
}

func (objectResource) find(ctx context.Context, c *s3.Client, m *objectResourceModel) (s3.Object, error) {
	return c.FindObject(ctx, m.Bucket.ValueString(), m.Key.ValueString(), "", len(m.Tags.Elements()) > 0)
}

func (objectResource) contents(
	ctx context.Context, c *s3.Client, change framework.Change[objectResourceModel],
) (framework.Contents, error) {
	size, err := c.FindForeignContent(ctx, change.Prior.Bucket.ValueString(), change.Prior.Key.ValueString())
	return framework.Holding(size, "byte that the provider did not write", "bytes that the provider did not write"), err
}

func (r objectResource) check(ctx context.Context, c *s3.Client, change framework.Change[objectResourceModel]) error {
	if change.Action != framework.Updating || !change.Planned.payload().IsInherited() {
		return nil
	}
	present, err := r.find(ctx, c, change.Planned)
	if err != nil {
		return err
	}
	return payload.Takeover{
		Service: names.S3, Attribute: attrContent, Key: present.Key, Present: contentOf(present),
		Prior: *change.Prior.payload(), Planned: *change.Planned.payload(), Adopting: change.Adopting,
	}.Check(ctx)
}

func (objectResource) create(ctx context.Context, c *s3.Client, plan *objectResourceModel) error {
	plan.payload().NoteWritten()
	return c.CreateObject(ctx, expandObject(plan))
}

func (objectResource) update(ctx context.Context, c *s3.Client, prior, plan *objectResourceModel) error {
	return plan.payload().Update(*prior.payload(), func(due bool) error {
		return c.UpdateObject(ctx, expandObject(plan), !due)
	})
}

func (objectResource) delete(ctx context.Context, c *s3.Client, state *objectResourceModel) error {
	return c.DeleteObject(ctx, state.Bucket.ValueString(), state.Key.ValueString())
}
