package s3

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// moves take over from the providers hashicorp/aws and aminueza/minio. The refresh that follows reads all but the key.
func moves() []move.Move {
	var all []move.Move
	each := func(newMove func(from string) move.Move, sources ...string) {
		for _, from := range sources {
			all = append(all, newMove(from))
		}
	}
	each(func(from string) move.Move { return move.To(from, typeBucket, moveBucket) },
		"aws_s3_bucket", "minio_s3_bucket")
	each(func(from string) move.Move { return move.To(from, typeBucketPolicy, moveBucketPolicy) },
		"aws_s3_bucket_policy", "minio_s3_bucket_policy")
	each(func(from string) move.Move { return move.To(from, typeBucketLifecycle, moveBucketLifecycle) },
		"aws_s3_bucket_lifecycle_configuration", "minio_ilm_policy", "minio_s3_bucket_lifecycle")
	each(func(from string) move.Move { return move.To(from, typeBucketCORS, moveBucketCORS) },
		"aws_s3_bucket_cors_configuration", "minio_s3_bucket_cors")
	each(func(from string) move.Move { return move.To(from, typeObject, moveObject) },
		"aws_s3_object", "aws_s3_bucket_object", "minio_s3_object")
	each(func(from string) move.Move {
		return move.Impossible(from, "That setting is an argument of "+typeBucket+". Declare it there, and forget this "+
			"resource with a removed block that sets destroy = false.")
	},
		"aws_s3_bucket_versioning", "aws_s3_bucket_object_lock_configuration",
		"aws_s3_bucket_server_side_encryption_configuration",
		"minio_s3_bucket_versioning", "minio_s3_bucket_object_lock_configuration", "minio_s3_bucket_retention",
		"minio_s3_bucket_server_side_encryption", "minio_s3_bucket_tags")
	return all
}

// movedState has the attributes that matter of all those types.
type movedState struct {
	Bucket        string `json:"bucket"`
	ForceDestroy  bool   `json:"force_destroy"`
	Policy        string `json:"policy"`
	Key           string `json:"key"`
	BucketName    string `json:"bucket_name"`
	ObjectName    string `json:"object_name"`
	Content       string `json:"content"`
	ContentBase64 string `json:"content_base64"`
}

func moveBucket(_ context.Context, source movedState, m *bucketResourceModel) error {
	m.Name, m.ForceDestroy = types.StringValue(source.Bucket), types.BoolValue(source.ForceDestroy)
	m.Notes.Set(bucketNotes{Moved: true})
	return nil
}

func moveBucketPolicy(_ context.Context, source movedState, m *bucketPolicyResourceModel) error {
	m.Bucket, m.Policy = types.StringValue(source.Bucket), semantic.New[policyRule](source.Policy)
	return nil
}

func moveBucketLifecycle(_ context.Context, source movedState, m *bucketLifecycleResourceModel) error {
	m.Bucket = types.StringValue(source.Bucket)
	return nil
}

func moveBucketCORS(_ context.Context, source movedState, m *bucketCORSResourceModel) error {
	m.Bucket = types.StringValue(source.Bucket)
	return nil
}

// moveObject also keeps the form of the content. The AWS provider ignores a key's leading and repeated slashes.
func moveObject(_ context.Context, source movedState, m *objectResourceModel) error {
	parts := strings.FieldsFunc(source.Key, func(r rune) bool { return r == '/' })
	if strings.HasSuffix(source.Key, "/") {
		return fmt.Errorf("its key %q stands for a folder, which %s does not manage", source.Key, typeObject)
	}
	m.Bucket = types.StringValue(cmp.Or(source.Bucket, source.BucketName))
	m.Key = types.StringValue(cmp.Or(strings.Join(parts, "/"), source.ObjectName))
	m.Value, m.ValueBase64 = convert.StringOrNull(source.Content), convert.StringOrNull(source.ContentBase64)
	return nil
}
