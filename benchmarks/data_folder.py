"""The `--data FOLDER` option that the benchmarks share.

The public data belong to their authors. The folder holds:

clean/NAME.csv        Features and `label`. From UCI: adult, banknote, breast_wisconsin (Wolberg), car,
                      cardiotocography, dry_bean, mammographic_mass (Elter and Schulz-Wendtland), mushroom,
                      segment, thyroid_sick, vertebral_column (Barreto and Rocha Neto). Also pima (NIDDK,
                      Smith et al.), phoneme (ELENA) and cardio_70k (Ulianova).
noisy/NAME.csv        `row_id`, features, `label` (one real vote) and `gold`: lidc_nodules (LIDC-IDRI, Armato
                      et al. 2011), income94 and leaves6 (CEKA), music_genre (Rodrigues, Pereira and Ribeiro),
                      labelme_features (Rodrigues et al.), triage (KTAS), colon_polyps (Mesejo et al. 2016).
noisy/NAME.votes.csv  `row_id`, `rater` and `label` for every vote.
text/NAME.csv         `row_id`, `text`, `label` and, where the errors are real, `gold`: the sets named in
                      docs/benchmarks/texts.md.
images/NAME.csv       The same without `text`, beside NAME.zip with the images named after `row_id`.
messy/                From UCI: algerian_forest_fires.csv (Abid, Izeboudjen), heart.csv (Detrano et al.),
                      kidney_disease.csv (Rubini et al.), mammographic_masses.txt (Elter, Schulz-Wendtland)
                      and ctg.xls (Marques de Sa, Bernardes, Ayres-de-Campos). Also azodyn.csv (F. Husson),
                      and spine.csv, an extension of UCI's vertebral column.
sensor/               uci_hapt_20hz_3s.csv.gz (UCI HAPT), and from H.IAAC hiaac_umap24.csv.gz and
                      hiaac_umap24_reference.csv.
"""

import argparse
from pathlib import Path


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--data", type=Path, required=True, metavar="FOLDER", help="holds clean/, noisy/, messy/ and sensor/"
    )
    return parser
