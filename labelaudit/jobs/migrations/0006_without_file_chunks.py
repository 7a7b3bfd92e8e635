from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_move_files")]
    operations = [migrations.DeleteModel("FileChunk")]
